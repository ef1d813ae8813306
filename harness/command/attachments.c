#include "harness/command/attachments.h"

#include "harness/command/judging.h"
#include "harness/export/reproducer.h"
#include "harness/results/results.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"

#include <inttypes.h>

/* The advice names the recording, which won't last. Reports take it from the causes instead. */
#define ADVICE_HEADING "\nWhat to do\n"

bool attach_reproducer(struct cell *cell, const struct mismatch *mismatch, const char *recording,
                       const struct judge_options *options, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_add(columns, list_find(options->columns, cell->unwinder));
    g_autofree char *name = g_strdup_printf("%s.%s.%s.%s.swr", cell->arch, cell->test_case,
                                            cell->profile, cell->unwinder);
    g_autofree char *path = g_build_filename(directory, g_strdelimit(name, "/", '_'), NULL);
    g_autoptr(GError) cause = NULL;
    bool saved = save_reproducer(recording, (int64_t)mismatch->first, columns, &options->walk, path,
                                 NULL, &cause);
    /* No part of the recording shows the fault, so the whole must do. */
    if (!saved && error_status(cause) == STATUS_UNEXPECTED)
        saved = copy_file(recording, path, error);
    else if (!saved)
        g_propagate_error(error, g_steal_pointer(&cause));
    if (saved)
        cell->reproducer = intern_text(path);
    return saved;
}

/* `explain` prints as it goes, and jobs run side by side, so it gets a process of its own. */
static char *explain(const char *recording, const char *flags, const char *directory,
                     GError **error)
{
    g_autofree char *output = g_build_filename(directory, "explanation", NULL);
    g_autoptr(GPtrArray) command = arguments_new();
    struct process_options options = {.output = output, .errors_to_output = true};
    struct process process;
    arguments_add(command, "/proc/self/exe", "explain", recording, NULL);
    if (!arguments_add_text(command, flags, error) ||
        !process_start(&process, (const char *const *)command->pdata, &options, error))
        return NULL;
    process_wait(&process, 0);
    g_autofree char *text = read_text(output, error);
    return text && (process.status == 0 ||
                    fail(error, STATUS_BROKEN_TOOLS, "can't make an excerpt: %s", g_strchomp(text)))
               ? g_steal_pointer(&text)
               : NULL;
}

bool attach_excerpt(const struct cell *cell, struct mismatch *mismatch, const char *recording,
                    const struct judge_options *options, GError **error)
{
    (void)options;
    g_autoptr(GString) flags = g_string_new(NULL);
    g_string_printf(flags, "--jobs 1 --snapshot %" PRIu64, mismatch->first);
    append_judging_flags(flags, cell->unwinder);
    g_autofree char *directory = scratch_directory(error);
    if (!directory)
        return false;
    g_autofree char *text = explain(recording, flags->str, directory, error);
    remove_tree(directory);
    char *advice = text ? g_strrstr(text, ADVICE_HEADING) : NULL;
    if (advice)
        *advice = '\0';
    if (text)
        mismatch->excerpt = intern_text(text);
    return text;
}
