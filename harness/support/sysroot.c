#include "harness/support/sysroot.h"

#include "harness/support/cleanup.h"

#include <unistd.h>

static const char *const merged_names[] = {"bin", "sbin", "lib", "lib64", NULL};

static bool has(const char *root, const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(root, directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The directory of usr that stands for a missing one at the top, or NULL. */
static const char *stand_in(const char *root, const char *name)
{
    if (!g_strv_contains(merged_names, name) || has(root, "", name))
        return NULL;
    if (has(root, "usr", name))
        return name;
    bool only_usr_lib = !has(root, "", "lib") && has(root, "usr", "lib");
    return only_usr_lib && g_str_equal(name, "lib64") ? "lib" : NULL;
}

char *sysroot_resolve(const char *root, const char *path)
{
    const char *start = path + strspn(path, "/"), *rest = start + strcspn(start, "/");
    g_autofree char *top = g_strndup(start, rest - start);
    const char *other = root && root[0] ? stand_in(root, top) : NULL;
    return other ? g_strconcat("/usr/", other, rest, NULL) : g_strdup(path);
}

char *sysroot_path(const char *root, const char *path)
{
    g_autofree char *inside = sysroot_resolve(root, path);
    return g_build_filename(root ? root : "", inside, NULL);
}

static bool add_link(const char *view, const char *root, const char *name, GError **error)
{
    g_autofree char *target = sysroot_path(root, name), *link = g_build_filename(view, name, NULL);
    return symlink(target, link) == 0 || errno == EEXIST ||
           fail(error, STATUS_BROKEN_TOOLS, "can't create %s: %s", link, g_strerror(errno));
}

char *sysroot_complete(const char *root, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(root, NULL), *view = NULL;
    for (const char *const *name = merged_names; *name; name++)
        if (stand_in(whole, *name) &&
            !((view || (view = scratch_directory(error))) && add_link(view, whole, *name, error)))
            return NULL;
    if (!view)
        return g_steal_pointer(&whole);
    g_autoptr(GDir) directory = g_dir_open(whole, 0, NULL);
    if (!directory)
        return fail_null(error, STATUS_BAD_INPUT, "%s: %s", root, g_strerror(errno));
    for (const char *name; (name = g_dir_read_name(directory));)
        if (!add_link(view, whole, name, error))
            return NULL;
    return g_canonicalize_filename(view, NULL);
}
