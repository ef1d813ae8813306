#include "harness/export/sysroot.h"

#include "harness/support/cleanup.h"

#include <sys/stat.h>

#define MARK ".stepwind-export"

static bool check_replaceable(const char *root, GError **error)
{
    g_autofree char *mark = g_build_filename(root, MARK, NULL);
    struct stat status;
    return lstat(root, &status) != 0 || (S_ISDIR(status.st_mode) && lstat(mark, &status) == 0) ||
           fail(error, STATUS_BAD_INPUT, "%s is in the way, and no export made it", root);
}

static bool make_draft(struct export_target *target, GError **error)
{
    g_autofree char *draft = g_strconcat(target->root, ".XXXXXX", NULL);
    cleanup_hold();
    bool made = g_mkdtemp_full(draft, 0777) || cannot_make(target->root, error);
    if (made)
        cleanup_add_path(target->draft.directory = g_steal_pointer(&draft));
    cleanup_release();
    g_autofree char *mark = g_build_filename(target->draft.directory, MARK, NULL);
    return made && write_text(mark, "", error);
}

struct export_target *export_target_open(const char *path, const char *program, GError **error)
{
    g_autoptr(export_target) target =
        NEW(struct export_target, .root = g_strconcat(path, ".root", NULL),
            .draft = binary_root_at(NULL, program));
    bool fine = (target->output = output_open(path, error)) &&
                (target->output->temporary ||
                 fail(error, STATUS_BAD_INPUT,
                      "%s: name a regular file, since its binaries go beside it", path)) &&
                check_replaceable(target->root, error) && make_draft(target, error);
    return fine ? g_steal_pointer(&target) : NULL;
}

bool export_target_commit(struct export_target *target, GError **error)
{
    if (!check_replaceable(target->root, error) || !output_commit(target->output, error))
        return false;
    remove_tree(target->root);
    return rename(target->draft.directory, target->root) == 0 || cannot_make(target->root, error);
}

void export_target_free(struct export_target *target)
{
    g_clear_pointer(&target->output, output_free);
    if (target->draft.directory)
        remove_tree(target->draft.directory);
    binary_root_clear(&target->draft);
    g_free(target->root);
    g_free(target);
}
