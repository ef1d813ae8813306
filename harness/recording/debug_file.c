#include "harness/recording/debug_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

static GBytes *matching(const char *path, const char *id, GElf_Word checksum)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_autoptr(Elf) elf = bytes ? open_image(bytes) : NULL;
    if (!elf)
        return NULL;
    g_autofree char *found = image_build_id(bytes);
    bool matches =
        id[0] ? g_str_equal(id, found)
              : crc32_z(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) == checksum;
    return matches ? g_steal_pointer(&bytes) : NULL;
}

void attach_debug_file(struct elf_file *file, const char *path, const char *sysroot,
                       const char *debug_directory)
{
    g_autoptr(Elf) elf = open_image(file->image);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *id = image_build_id(file->image), *directory = g_path_get_dirname(path);
    g_autofree char *system = g_build_filename("/", sysroot, "usr/lib/debug", NULL);
    const char *inside = directory + (g_str_has_prefix(directory, sysroot) ? strlen(sysroot) : 0);
    const char *const roots[] = {debug_directory, system};

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = !debug_directory[0]; i < G_N_ELEMENTS(roots); i++) {
        if (id[0])
            g_ptr_array_add(candidates,
                            g_strdup_printf("%s/.build-id/%.2s/%s.debug", roots[i], id, id + 2));
        if (link) {
            g_ptr_array_add(candidates, g_build_filename(roots[i], inside, link, NULL));
            g_ptr_array_add(candidates, g_build_filename(roots[i], link, NULL));
        }
    }
    if (link) {
        g_ptr_array_add(candidates, g_build_filename(directory, ".debug", link, NULL));
        g_ptr_array_add(candidates, g_build_filename(directory, link, NULL));
    }
    for (unsigned i = 0; i < candidates->len && !file->debug_image; i++)
        if (!g_str_equal(candidates->pdata[i], path))
            file->debug_image = matching(candidates->pdata[i], id, checksum);
}
