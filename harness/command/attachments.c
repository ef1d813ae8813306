/* What `run` takes from a job's recording before that is removed. */
#include "harness/command/run_cells.h"

#include "harness/explain/disassembly.h"
#include "harness/export/export.h"
#include "harness/report/explanation_text.h"
#include "harness/support/files.h"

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

/* It leaves out the advice, which names the recording, and that won't last. */
bool attach_excerpt(const struct cell *cell, struct mismatch *mismatch, const char *recording,
                    const struct judge_options *options, GError **error)
{
    g_autoptr(position) position = position_open(recording, (int64_t)mismatch->first, error);
    g_autofree char *objdump =
        position ? find_objdump(options->walk.tools, position->reader->arch) : NULL;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_add(columns, list_find(options->columns, cell->unwinder));
    struct explain_request request = {position, .options = {columns, options->walk, .jobs = 1},
                                      .objdump = objdump, &mismatch->key};
    g_autoptr(explanation) explanation = position ? explanation_new(&request, error) : NULL;
    if (!explanation || !pass_on(error, g_steal_pointer(&explanation->incomplete)))
        return fail_in(error, "can't make an excerpt: ");
    g_autoptr(GString) text = g_string_new(NULL);
    render_explanation(&(struct screen){text, .coloured = false}, explanation, false);
    mismatch->excerpt = intern_text(g_strchomp(text->str));
    return true;
}
