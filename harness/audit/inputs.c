#include "harness/audit/inputs.h"

#include "harness/recording/debug_file.h"
#include "harness/support/cleanup.h"
#include "harness/support/process.h"
#include "harness/toolchain/objects.h"

#include <ar.h>
#include <sys/stat.h>

#define DEB_MAGIC ARMAG "debian-binary"
#define THIN_MAGIC "!<thin>\n"
#define MAX_PACKAGE_GIB 4
#define MAX_DEPTH_OF_DIRECTORIES 256

/* A file or a directory on the way. */
struct item {
    const char *path, *shown, *name;
    unsigned depth; /* 0 for what the user named, which may not be passed over in silence */
    bool in_package;
};

static bool open_item(struct input_search *search, const struct item *item, GError **error);

static void search_item(struct input_search *search, const struct item *item)
{
    g_autoptr(GError) refusal = NULL;
    if (!open_item(search, item, &refusal))
        search->visit(search->data,
                      &(struct audit_input){item->shown, item->name, .refusal = refusal});
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Symbolic links are passed over, since they lead to what is there anyway, or out of it. */
static bool open_directory(struct input_search *search, const struct item *item, const char *joint,
                           GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(item->path, 0, NULL);
    if (!directory || item->depth == MAX_DEPTH_OF_DIRECTORIES)
        return fail(error, STATUS_BAD_INPUT, "%s", g_strerror(directory ? ENAMETOOLONG : errno));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_name);
    FOR_EACH (const char, base, names) {
        g_autofree char *path = g_build_filename(item->path, base, NULL);
        g_autofree char *shown = g_strconcat(item->shown, joint, base, NULL);
        g_autofree char *name = g_build_filename(item->depth ? item->name : "", base, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            search_item(search,
                        &(struct item){path, shown, name, item->depth + 1, item->in_package});
    }
    return true;
}

/* A small package can fill a disk. This reads only until it knows, and leaves damage for later. */
static bool check_unpacked_size(const char *path, GError **error)
{
    const char *script = "left=$(($1 << 30))\n"
                         "while read -r _ _ size _; do\n"
                         "    [[ $size == *[!0-9]* ]] || (((left -= size) >= 0)) || exit 1\n"
                         "done < <(dpkg-deb --fsys-tarfile \"$0\" | tar -tvf - --numeric-owner)";
    const char *command[] = {"bash", "-c", script, path, G_STRINGIFY(MAX_PACKAGE_GIB), NULL};
    return run_tool(command, NULL, STATUS_BAD_INPUT, NULL) ||
           fail(error, STATUS_BAD_INPUT,
                "holds more than %d GiB; unpack it, and give the directory", MAX_PACKAGE_GIB);
}

static bool open_package(struct input_search *search, const struct item *item, GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    g_autofree char *path = g_canonicalize_filename(item->path, NULL);
    const char *command[] = {"dpkg-deb", "--extract", path, scratch, NULL};
    bool fine = scratch && check_unpacked_size(path, error) &&
                run_tool(command, NULL, STATUS_BAD_INPUT, error) &&
                open_directory(search, &(struct item){scratch, item->shown, .in_package = true},
                               ":", error);
    if (scratch)
        remove_tree(scratch);
    return fine;
}

static bool is_wanted(const struct input_search *search, const struct arch *arch)
{
    return arch && g_ptr_array_find((GPtrArray *)search->architectures, arch, NULL);
}

static bool pass_over_foreign(struct input_search *search, const struct item *item,
                              const struct arch *arch, GError **error)
{
    search->foreign += item->depth > 0;
    return item->depth ||
           (arch ? fail(error, STATUS_BAD_INPUT, "is for %s, which --arch leaves out", arch->name)
                 : fail(error, STATUS_BAD_INPUT, "is not for any of stepwind's architectures"));
}

static bool pass_over_empty(struct input_search *search, const struct item *item, GError **error)
{
    search->empty += item->depth > 0;
    return item->depth || fail(error, STATUS_BAD_INPUT, "has no machine code");
}

static bool open_objects(struct input_search *search, const struct item *item, GBytes *image,
                         GError **error)
{
    g_auto(objects) objects = {0};
    if (!objects_read(&objects, image, error))
        return false;
    if (!objects.has_code)
        return pass_over_empty(search, item, error);
    if (!is_wanted(search, objects.arch))
        return pass_over_foreign(search, item, objects.arch, error);
    g_autofree char *scratch = scratch_directory(error), *base = g_path_get_basename(item->name);
    if (!scratch)
        return false;
    g_autofree char *linked = g_build_filename(scratch, base, NULL);
    g_autoptr(elf_file) file = objects_link(&objects, search->tools, item->path, linked, error)
                                   ? elf_file_open(linked, error)
                                   : NULL;
    if (file)
        search->visit(search->data,
                      &(struct audit_input){item->shown, item->name, file, .names = objects.names});
    remove_tree(scratch);
    return file;
}

static bool open_elf(struct input_search *search, const struct item *item, GBytes *image,
                     GError **error)
{
    g_autoptr(Elf) elf = open_image(image);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return fail(error, STATUS_BAD_INPUT, "cut short or damaged: its ELF header can't be read");
    if (!is_wanted(search, arch_of_header(&header)))
        return pass_over_foreign(search, item, arch_of_header(&header), error);
    if (header.e_type == ET_REL)
        return open_objects(search, item, image, error);
    if (header.e_type == ET_CORE && item->depth)
        return pass_over_empty(search, item, error);
    g_autofree char *base = g_path_get_basename(item->path);
    g_autoptr(elf_file) file = elf_file_new(base, image, error);
    if (!file || !elf_file_has_code(file))
        return file && pass_over_empty(search, item, error);
    attach_debug_file(file, item->path, "", search->debug_directory ? search->debug_directory : "");
    search->visit(search->data, &(struct audit_input){item->shown, item->name, .file = file});
    return true;
}

static bool starts_with(GBytes *image, const char *magic)
{
    return g_bytes_get_size(image) >= strlen(magic) &&
           memcmp(g_bytes_get_data(image, NULL), magic, strlen(magic)) == 0;
}

static bool open_item(struct input_search *search, const struct item *item, GError **error)
{
    struct stat status;
    if (stat(item->path, &status) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return open_directory(search, item, g_str_has_suffix(item->shown, "/") ? "" : "/", error);
    if (!S_ISREG(status.st_mode))
        return item->depth || fail(error, STATUS_BAD_INPUT, "not a regular file");
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(item->path, false, NULL);
    if (!mapped)
        return fail(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
    g_autoptr(GBytes) image = g_mapped_file_get_bytes(mapped);
    if (starts_with(image, ELFMAG))
        return open_elf(search, item, image, error);
    if (starts_with(image, DEB_MAGIC))
        return item->in_package ? fail(error, STATUS_BAD_INPUT, "a package within a package")
                                : open_package(search, item, error);
    if (starts_with(image, ARMAG))
        return open_objects(search, item, image, error);
    if (item->depth)
        return true;
    return starts_with(image, THIN_MAGIC)
               ? fail(error, STATUS_BAD_INPUT, "a thin archive; give its objects instead")
               : fail(error, STATUS_BAD_INPUT, "not a source, an ELF file, an archive or a .deb");
}

void search_input(struct input_search *search, const char *path, const char *shown)
{
    g_autofree char *name = g_path_get_basename(shown);
    search_item(search, &(struct item){path, shown, .name = name});
}
