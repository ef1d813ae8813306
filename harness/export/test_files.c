#include "harness/export/test_parts.h"
#include "harness/support/files.h"

static bool write_with_mode(const char *directory, const char *name, const void *bytes, size_t size,
                            int mode, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) cause = NULL;
    g_mkdir_with_parents(parent, 0777);
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, mode,
                                    &cause) ||
           fail(error, STATUS_BROKEN_TOOLS, "%s", cause->message);
}

bool write_test_file(const char *directory, const char *name, const void *bytes, size_t size,
                     GError **error)
{
    return write_with_mode(directory, name, bytes, size, 0666, error);
}

bool copy_test_source(const char *source, const char *directory, const char *name, GError **error)
{
    g_autofree char *path = data_path(source), *text = read_text(path, error);
    g_autoptr(GRegex) folders = g_regex_new("(?<=^#include \")[^\"]*/", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *flat =
        text ? g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL) : NULL;
    return flat && write_with_mode(directory, name, flat, strlen(flat),
                                   g_str_has_prefix(flat, "#!") ? 0777 : 0666, error);
}

bool copy_test_tree(const char *tree, const char *directory, const char *name, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(tree, 0, NULL);
    if (!listing) {
        g_autofree char *text = read_text(tree, error);
        return text && write_test_file(directory, name, text, strlen(text), error);
    }
    for (const char *entry; (entry = g_dir_read_name(listing));) {
        g_autofree char *from = g_build_filename(tree, entry, NULL);
        g_autofree char *to = g_build_filename(name, entry, NULL);
        if (entry[0] != '.' && !copy_test_tree(from, directory, to, error))
            return false;
    }
    return true;
}
