/* Which chain prevails, where there is no truth. Each letter of a chain is a frame. */
#include "harness/judge/voices.h"

#include "tests/unit/suite.h"
#include "unwind/cfi.h"

#define COLUMN_COUNT 6
#define MOST_FRAMES 8
#define FRAME_DISTANCE 16

static const char *const names[COLUMN_COUNT] = {"libdw",      "libunwind", "libdw+",
                                                "libunwind+", "cached",    "fp"};

/* Frames in capitals have no CFI. A chain that ends in ! stops with an error. */
static const struct {
    const char *chains[COLUMN_COUNT], *prevailing;
} examples[] = {
    {{"abc", "abc", "axc", "axc", "axc", "axc"}, "abc"},
    {{"ab", "ab", "abc", "abc", "abc", "abc"}, "ab"},
    {{"abc", "axc", "axc", "axc", "axc", "abc"}, "axc"},
    {{"abc", "axc", "abc", "abc", "abc", "axc"}, "abc"},
    {{"abcd", "ayc", "axc", "axc", "axc", "abcd"}, "axc"},
    {{"abc", "a!", "abc", "axc", "axc", "a"}, "abc"},
    {{"Ac", "Ac", "Abc", "Abc", "Abc", "Ac"}, "Abc"},
    {{"aB", "aB", "aBc", "aBc", "aBc", "aB"}, "aBc"},
    {{"ab!", "ab!", "abc", "abc", "abc", "a"}, "abc"},
    {{"Abc", "Ac", "A!", "A!", "A!", "Ac"}, "Abc"},
};

const struct cfi_row *cfi_row_at(struct elf_file *file, uint64_t address)
{
    static const struct cfi_row row;
    (void)file;
    return g_ascii_islower((char)(address / FRAME_DISTANCE)) ? &row : NULL;
}

const struct module *module_at(const GArray *modules, uint64_t address)
{
    static const struct module module;
    (void)modules, (void)address;
    return &module;
}

START_TEST(the_columns_that_share_the_assist_layer_are_one_voice)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    struct answer answers[COLUMN_COUNT];
    uint64_t pcs[COLUMN_COUNT][MOST_FRAMES];
    for (int i = 0; i < COLUMN_COUNT; i++) {
        const char *chain = examples[_i].chains[i];
        size_t depth = strcspn(chain, "!");
        g_ptr_array_add(columns, (void *)builtin_column(names[i]));
        answers[i] =
            (struct answer){pcs[i], depth, .end = chain[depth] ? WALK_ERROR : WALK_OUTERMOST};
        for (size_t level = 0; level < depth; level++)
            pcs[i][level] = (uint64_t)chain[level] * FRAME_DISTANCE + 4;
    }
    ck_assert_str_eq(examples[_i].chains[prevailing_column(NULL, columns, answers)],
                     examples[_i].prevailing);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("voices");
    TCase *tests = tcase_create("vote");
    tcase_add_loop_test(tests, the_columns_that_share_the_assist_layer_are_one_voice, 0,
                        G_N_ELEMENTS(examples));
    suite_add_tcase(suite, tests);
    return suite;
}
