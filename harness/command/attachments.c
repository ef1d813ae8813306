#include "harness/command/attachments.h"

#include "harness/explain/objdump.h"
#include "harness/export/reproducer.h"
#include "harness/report/explanation_text.h"
#include "harness/results/results.h"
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

char *make_excerpt(const char *recording, const struct column *column, uint64_t snapshot,
                   const struct walk_options *options, GError **error)
{
    g_autoptr(position) position = position_open(recording, (int64_t)snapshot, error);
    if (!position)
        return NULL;
    g_autofree char *objdump = find_objdump(options->tools, position->reader->arch);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_add(columns, (void *)column);
    struct explain_request request = {position, .options = {columns, *options, .jobs = 1},
                                      .objdump = objdump};
    g_autoptr(explanation) explanation = explanation_new(&request, error);
    if (explanation && explanation->incomplete)
        g_propagate_error(error, g_error_copy(explanation->incomplete));
    if (!explanation || explanation->incomplete)
        return NULL;
    struct screen screen = {g_string_new(NULL), .coloured = false};
    render_explanation(&screen, explanation, false);
    return g_strchomp(g_string_free(screen.text, false));
}

bool attach_excerpt(const struct cell *cell, struct mismatch *mismatch, const char *recording,
                    const struct judge_options *options, GError **error)
{
    g_autofree char *text = make_excerpt(recording, list_find(options->columns, cell->unwinder),
                                         mismatch->first, &options->walk, error);
    mismatch->excerpt = intern_text(text);
    return text || fail_in(error, "can't make an excerpt: ");
}
