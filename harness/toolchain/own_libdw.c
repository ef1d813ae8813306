/* --libdw: the user's own build, in place of the pinned one. */
#include "harness/toolchain/tools.h"

#include "unwind/arrays.h"

#include <link.h>
#include <stdio.h>

static bool read_elf_header(const char *path, ElfW(Ehdr) * header)
{
    FILE *file = fopen(path, "re");
    bool whole = file && fread(header, sizeof(*header), 1, file) == 1;
    if (file)
        (void)fclose(file);
    return whole;
}

/* The loader passes over any other library in silence, and would find the pinned one. */
static bool is_for_this_host(const char *library)
{
    ElfW(Ehdr) ours, theirs;
    return read_elf_header("/proc/self/exe", &ours) && read_elf_header(library, &theirs) &&
           memcmp(ours.e_ident, theirs.e_ident, EI_VERSION) == 0 &&
           ours.e_machine == theirs.e_machine;
}

static GPtrArray *places_in(const char *prefix)
{
    static const char *const usual[] = {"lib64", "lib", ".", "libdw"};
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *top = g_canonicalize_filename(prefix, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        g_ptr_array_add(places, g_canonicalize_filename(usual[i], top));
    g_autofree char *lib = g_build_filename(top, "lib", NULL);
    g_autoptr(GDir) multiarch = g_dir_open(lib, 0, NULL);
    for (const char *name; multiarch && (name = g_dir_read_name(multiarch));)
        if (strstr(name, "-linux-"))
            g_ptr_array_add(places, g_build_filename(lib, name, NULL));
    return places;
}

static bool use_directory(const char *directory, const char **library_path, GError **error)
{
    if (strpbrk(directory, ":;$"))
        return fail(error, STATUS_BAD_INPUT,
                    "--libdw: the loader can't search %s, since it has ':', ';' or '$' in it",
                    directory);
    g_autoptr(GString) path = g_string_new(directory);
    if (g_str_has_suffix(directory, "/libdw"))
        g_string_append_printf(path, ":%s/../libelf", directory);
    const char *inherited = g_getenv("LD_LIBRARY_PATH");
    if (inherited && inherited[0])
        g_string_append_printf(path, ":%s", inherited);
    *library_path = g_intern_string(path->str);
    return true;
}

bool find_own_libdw(const char *prefix, const char **library_path, GError **error)
{
    if (!g_file_test(prefix, G_FILE_TEST_IS_DIR))
        return fail(error, STATUS_BAD_INPUT, "--libdw %s: no such directory", prefix);
    g_autoptr(GPtrArray) places = places_in(prefix);
    g_autofree char *unusable = NULL;
    FOR_EACH (const char, place, places) {
        g_autofree char *library = g_build_filename(place, "libdw.so.1", NULL);
        if (is_for_this_host(library))
            return use_directory(place, library_path, error);
        if (!unusable && g_file_test(library, G_FILE_TEST_EXISTS))
            unusable = g_steal_pointer(&library);
    }
    if (unusable)
        return fail(error, STATUS_BAD_INPUT,
                    "--libdw: %s is not a library for this host; one host build serves all targets",
                    unusable);
    return fail(error, STATUS_BAD_INPUT,
                "--libdw %s: there is no libdw.so.1 in it, nor in its lib, lib64 or libdw", prefix);
}
