#include "harness/export/test.h"

#include "harness/export/test_parts.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"
#include "harness/worker/pool.h"

#include <sys/stat.h>

static const struct test_form *form_of(const struct column *column)
{
    if (column->origin == ORIGIN_USER)
        return &own_test_form;
    if (column->origin == ORIGIN_PERF)
        return &perf_test_form;
    if (column->in_process)
        return &in_process_test_form;
    if (column->assisted)
        return NULL;
    return g_strcmp0(column->library, "libdw") == 0       ? &libdw_test_form
           : g_strcmp0(column->library, "libunwind") == 0 ? &libunwind_test_form
                                                          : NULL;
}

bool column_has_test(const struct column *column)
{
    return form_of(column);
}

char *test_summary(const struct test *test)
{
    const struct replay *replay = &test->position->replay;
    const struct attempt *attempt = test->attempt;
    const struct verdict *fault = &attempt->verdict;
    g_autofree char *walk =
        g_strdup_printf("%s's walk of snapshot %" PRIu64, attempt->column->name, replay->number);
    if (!attempt->wrong)
        return g_strdup_printf("%s %s.", walk, attempt->judged ? "is right" : "has no truth");
    g_autofree char *place = true_place(replay, test_culprit(test)), *shown = printable(place);
    return g_strdup_printf("%s goes wrong at frame %zu, %s: %s. Blame: %s. Cause: %s.", walk,
                           test_culprit(test), shown, kind_names[fault->kind],
                           blame_names[fault->blame], cause_names[fault->cause]);
}

/* Appends a paragraph, in lines that fit a mail. */
static void append_paragraph(GString *text, const char *paragraph)
{
    g_auto(GStrv) words = g_strsplit_set(paragraph ? paragraph : "", " \n", 0);
    size_t line = text->len;
    for (char **word = words; *word; word++) {
        if (text->len > line && text->len - line + strlen(*word) >= 76)
            line = g_string_append_c(text, '\n')->len;
        g_string_append_printf(text, "%s%s", text->len > line ? " " : "", *word);
    }
    g_string_append(text, words[0] ? "\n\n" : "");
}

static char *describe_origin(const struct test *test)
{
    const struct head *head = &test->position->reader->head;
    const struct arch *arch = test->position->reader->arch;
    g_autoptr(GPtrArray) column = g_ptr_array_new();
    g_auto(versions) tools = {0};
    versions_set_all(&tools, &head->tools);
    g_ptr_array_add(column, (void *)test->attempt->column);
    workers_add_versions(&tools, column, arch, test->options);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "stepwind recorded the program %s on %s, and took its true frames from the "
                    "calls and returns that it executed. Its vDSO and signal frames are %s.",
                    head_program(head, "?"), arch->name,
                    head->emulated ? "QEMU's" : "the kernel's");
    FOR_EACH_VERSION (tool, &tools)
        g_string_append_printf(text, "%s %s %s", tool == tools.tools->pdata[0] ? " Tools:" : ",",
                               tool->name, tool->version);
    return g_string_free(g_string_append(text, tools.tools ? "." : ""), false);
}

static bool write_readme(const struct test *test, const struct excerpt *excerpt,
                         const char *directory, GError **error)
{
    const struct attempt *attempt = test->attempt;
    if (!causes_load(error))
        return false;
    g_autofree char *summary = test_summary(test), *origin = describe_origin(test);
    g_autofree char *cause =
        attempt->wrong ? cause_text(attempt->verdict.cause, "explanation") : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    append_paragraph(text, summary);
    append_paragraph(text, cause);
    if (excerpt->earlier->len)
        append_paragraph(text, "It needs warm caches, so earlier snapshots are walked first.");
    g_string_append_printf(text, "%s\n", form_of(attempt->column)->usage);
    append_paragraph(text, "The status is 0 if the walk is right, 1 if it is wrong, and 125 if the "
                           "test can't be built or run, as `git bisect run` expects.");
    append_paragraph(text, origin);
    return write_test_file(directory, "README", text->str, text->len - 1, error);
}

bool write_test(const struct test *test, const char *directory, unsigned *earlier, GError **error)
{
    g_autoptr(excerpt) excerpt = excerpt_new(&test->position->replay);
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    g_ptr_array_add(attempts, (void *)test->attempt);
    if (!excerpt_reduce(excerpt, attempts, test->options, error))
        return false;
    *earlier = excerpt->earlier->len;
    return form_of(test->attempt->column)->write(test, excerpt, directory, error) &&
           write_readme(test, excerpt, directory, error);
}

/* Beside the directory that it will become. It is removed at the end unless it has been renamed. */
static char *draft_for(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(parent, ".stepwind-XXXXXX", NULL);
    cleanup_hold();
    int failure = g_mkdtemp_full(draft, 0777) ? 0 : errno;
    if (!failure)
        cleanup_add_path(draft);
    cleanup_release();
    return failure ? fail_null(error, STATUS_BAD_INPUT, "can't create %s: %s", path,
                               g_strerror(failure))
                   : g_steal_pointer(&draft);
}

bool check_test_directory(const char *path, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *here = g_get_current_dir();
    g_autoptr(GDir) listing = g_dir_open(whole, 0, NULL);
    struct stat status;
    if (!path[0] || g_str_equal(path, "-") || g_str_equal(whole, here))
        return fail(error, STATUS_BAD_INPUT, "--test needs the name of a new directory");
    if (lstat(whole, &status) == 0 &&
        (!S_ISDIR(status.st_mode) || !listing || g_dir_read_name(listing)))
        return fail(error, STATUS_BAD_INPUT, "%s exists, and is not an empty directory", path);
    g_autofree char *draft = draft_for(whole, error);
    if (draft)
        remove_tree(draft);
    return draft;
}

bool export_test(const struct test *test, const char *path, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *draft = draft_for(whole, error);
    unsigned earlier;
    return draft && write_test(test, draft, &earlier, error) &&
           (rename(draft, whole) == 0 ||
            fail(error, STATUS_BAD_INPUT, "can't create %s: %s", path, g_strerror(errno)));
}
