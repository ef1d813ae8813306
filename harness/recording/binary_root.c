#include "harness/recording/binary_root.h"

#include "harness/support/files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>

#define MAX_NAME_CHARACTERS 60 /* of up to four bytes each */
#define MAX_BUILD_ID_SIZE 20

char *harmless_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name[0] ? name : "_", -1);
    char *part = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), MAX_NAME_CHARACTERS));
    for (char *at = part; *at; at++)
        if (*at == '/' || g_ascii_iscntrl(*at) || (at == part && *at == '.'))
            *at = '_';
    return part;
}

GBytes *file_build_id(struct elf_file *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    return size > 1 && size <= MAX_BUILD_ID_SIZE ? g_bytes_new(id, size) : NULL;
}

struct mapped_range segment_mapping(const struct module *module, const struct segment *segment)
{
    uint64_t address = module->bias + segment->address, start = address & -EXPORT_PAGE_SIZE;
    uint64_t end = (address + segment->file_size + EXPORT_PAGE_SIZE - 1) & -EXPORT_PAGE_SIZE;
    return (struct mapped_range){start, segment->file_size ? end : start,
                                 segment->offset & -EXPORT_PAGE_SIZE, segment->executable};
}

bool cannot_make(const char *path, GError **error)
{
    return fail(error, errno == ENOSPC ? STATUS_BROKEN_TOOLS : STATUS_BAD_INPUT,
                "can't make %s: %s", path, g_strerror(errno));
}

static bool put_file(const struct binary_root *root, const char *inside, GBytes *content,
                     GError **error)
{
    g_autofree char *path = g_build_filename(root->directory, inside, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return cannot_make(directory, error);
    g_autoptr(output) output = output_open(path, error);
    if (output)
        (void)fwrite(g_bytes_get_data(content, NULL), 1, g_bytes_get_size(content), output->stream);
    return output && output_commit(output, error);
}

/* Files with one name get directories of their own, so that each keeps it. */
static char *choose_path(const struct binary_root *root, const struct elf_file *file)
{
    g_autofree char *name = harmless_name(file->vdso ? VDSO_FILE : file->name);
    const char *directory = g_str_equal(file->name, root->program) ? "bin" : "lib";
    g_autofree char *path = g_strdup_printf("/%s/%s", directory, name);
    g_autofree char *whole = g_build_filename(root->directory, path, NULL);
    if (!g_file_test(whole, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    return g_strdup_printf("/opt/%u/%s", g_hash_table_size(root->paths), name);
}

/* Where debuggers look: by build id, or else under the name in the file's debug link. */
static char *debug_path(struct elf_file *file, const char *path)
{
    g_autoptr(GBytes) id = file_build_id(file);
    g_autofree char *digits = image_build_id(file->image);
    if (id)
        return g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", digits, digits + 2);
    g_autoptr(Elf) elf = open_image(file->image);
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *name = harmless_name(link ? link : file->name);
    g_autofree char *directory = g_path_get_dirname(path);
    return g_build_filename(directory, ".debug", name, NULL);
}

const char *binary_root_add(struct binary_root *root, struct elf_file *file, GError **error)
{
    char *path = g_hash_table_lookup(root->paths, file);
    if (path)
        return path;
    path = choose_path(root, file);
    g_hash_table_insert(root->paths, elf_file_ref(file), path);
    g_autofree char *debug = file->debug_image ? debug_path(file, path) : NULL;
    return put_file(root, path, file->image, error) &&
                   (!file->vdso || put_file(root, VDSO_PATH, file->image, error)) &&
                   (!debug || put_file(root, debug, file->debug_image, error))
               ? path
               : NULL;
}

struct binary_root binary_root_at(const char *directory, const char *program)
{
    return (struct binary_root){g_strdup(directory), program,
                                g_hash_table_new_full(NULL, NULL, elf_file_unref, g_free)};
}

void binary_root_clear(struct binary_root *root)
{
    g_clear_pointer(&root->directory, g_free);
    g_clear_pointer(&root->paths, g_hash_table_unref);
}
