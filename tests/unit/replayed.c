/* What the recordings in fixtures/replay/ may hold. */
#include "harness/recording/reader.h"
#include "tests/unit/suite.h"

static const char *const names[] = {"frame-records", "frames", "leaf", "recursion", "signal"};

/* Only an architecture that no distribution has is emulated by code of ours. */
START_TEST(only_our_code_is_recorded)
{
    for (const struct arch *const *arch = architectures; *arch; arch++) {
        g_autofree char *path =
            g_strdup_printf("fixtures/replay/%s/%s.swr", (*arch)->name, names[_i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(reader) reader = reader_open(path, &error);
        ck_assert_msg(reader, "%s", error->message);
        for (struct batch *batch; (batch = reader_next(reader, &error));)
            batch_free(batch);
        ck_assert_ptr_null(error);
        ck_assert_uint_gt(reader->files->len, 0);
        for (unsigned i = 0; i < reader->files->len; i++) {
            const struct elf_file *file = reader->files->pdata[i];
            ck_assert_msg(file->vdso ? (*arch)->unpackaged : g_str_equal(file->name, names[_i]),
                          "%s holds %s", path, file->name);
        }
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("replayed");
    TCase *tests = tcase_create("fixtures");
    tcase_add_loop_test(tests, only_our_code_is_recorded, 0, G_N_ELEMENTS(names));
    suite_add_tcase(suite, tests);
    return suite;
}
