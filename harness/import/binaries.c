#include "harness/import/binaries.h"

#include "harness/recording/debug_file.h"
#include "harness/support/sysroot.h"

/* perf keeps at most 20 bytes of an id, and older versions pad a shorter one with zeros. */
#define PERF_ID_DIGITS 40
#define DELETED " (deleted)"

struct neighbour {
    char *name, *build_id;
    size_t size;
};

static void neighbour_free(void *argument)
{
    struct neighbour *neighbour = argument;
    g_free(neighbour->name);
    g_free(neighbour->build_id);
    g_free(neighbour);
}

static void binary_free(void *argument)
{
    struct binary *binary = argument;
    g_clear_pointer(&binary->file, elf_file_unref);
    g_free(binary->path);
    g_free(binary->build_id);
    g_free(binary);
}

static void add_directory(GPtrArray *directories, const char *path)
{
    if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(directories, g_canonicalize_filename(path, NULL));
}

struct binaries *binaries_new(const char *input, const char *sysroot, const char *debug_directory)
{
    g_autofree char *brought = g_strconcat(input, ".root", NULL);
    g_autofree char *home_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
    struct binaries *binaries = g_new(struct binaries, 1);
    *binaries = (struct binaries){
        .roots = g_ptr_array_new_with_free_func(g_free),
        .caches = g_ptr_array_new_with_free_func(g_free),
        .beside = g_path_get_dirname(input),
        .debug_directory = debug_directory ? debug_directory : "",
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free),
    };
    add_directory(binaries->roots, sysroot);
    add_directory(binaries->roots, brought);
    add_directory(binaries->caches, debug_directory);
    add_directory(binaries->caches, g_getenv("PERF_BUILDID_DIR"));
    add_directory(binaries->caches, home_cache);
    return binaries;
}

void binaries_free(struct binaries *binaries)
{
    g_ptr_array_unref(binaries->roots);
    g_ptr_array_unref(binaries->caches);
    g_hash_table_unref(binaries->known);
    g_clear_pointer(&binaries->neighbours, g_ptr_array_unref);
    g_free(binaries->beside);
    g_free(binaries);
}

static bool is_anonymous(const char *path)
{
    static const char *const starts[] = {
        "[", "//anon", "/anon_hugepage", "anon_inode:", "/dev/zero", "/SYSV", "/memfd:"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(path, starts[i]))
            return !g_str_equal(path, VDSO_PATH);
    return !path[0];
}

struct binary *binaries_name(struct binaries *binaries, const char *path, const char *build_id)
{
    if (is_anonymous(path))
        return NULL;
    g_autofree char *key = g_strjoin(" ", build_id, path, NULL);
    struct binary *binary = g_hash_table_lookup(binaries->known, key);
    if (binary)
        return binary;
    size_t length = strlen(path) - (g_str_has_suffix(path, DELETED) ? strlen(DELETED) : 0);
    binary = NEW(struct binary, g_strndup(path, length),
                 .build_id = g_strdup(build_id[strspn(build_id, "0")] ? build_id : ""));
    g_hash_table_insert(binaries->known, g_steal_pointer(&key), binary);
    return binary;
}

static bool is_wanted_id(const char *found, const char *wanted)
{
    size_t length = strlen(found);
    if (strlen(wanted) != PERF_ID_DIGITS)
        return g_str_equal(found, wanted);
    if (length >= PERF_ID_DIGITS)
        return g_str_has_prefix(found, wanted);
    return g_str_has_prefix(wanted, found) && !wanted[length + strspn(wanted + length, "0")];
}

static bool check_file(const struct binaries *binaries, const struct binary *binary,
                       const struct elf_file *file, const char *path, GError **error)
{
    g_autofree char *id = image_build_id(file->image);
    if (binaries->arch && file->arch != binaries->arch)
        return fail(error, STATUS_BAD_INPUT, "%s is for %s", path, file->arch->name);
    if (!elf_file_has_code(file))
        return fail(error, STATUS_BAD_INPUT, "%s has no code", path);
    return !binary->build_id[0] || is_wanted_id(id, binary->build_id) ||
           fail(error, STATUS_BAD_INPUT, "%s has the wrong build id, %s", path,
                id[0] ? id : "none");
}

/* The first refusal is the one worth telling: the later places are ever less likely. */
static bool try_path(const struct binaries *binaries, struct binary *binary, const char *root,
                     const char *inside)
{
    g_autofree char *path = sysroot_path(root, inside);
    g_autoptr(GError) refusal = NULL;
    if (binary->file || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(elf_file) file = elf_file_open(path, &refusal);
    if (!file || !check_file(binaries, binary, file, path, &refusal)) {
        if (!binary->complaint)
            binary->complaint = g_intern_string(refusal->message);
        return false;
    }
    attach_debug_file(file, path, root, binaries->debug_directory);
    binary->file = g_steal_pointer(&file);
    return true;
}

static void take_cached_debug_file(struct elf_file *file, const char *entry)
{
    g_autofree char *path = g_build_filename(entry, "debug", NULL);
    g_autoptr(GMappedFile) mapped =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!mapped || file->debug_image)
        return;
    g_autoptr(GBytes) image = g_mapped_file_get_bytes(mapped);
    g_autofree char *own = image_build_id(file->image), *found = image_build_id(image);
    if (g_str_equal(own, found))
        file->debug_image = g_steal_pointer(&image);
}

/* An entry is a directory, or the file itself in the caches of perf before 4.8. */
static void try_cache(const struct binaries *binaries, struct binary *binary, const char *cache)
{
    const char *id = binary->build_id;
    g_autofree char *by_id = g_strdup_printf("%s/.build-id/%.2s/%s", cache, id, id + 2);
    g_autofree char *by_path = g_build_filename(cache, binary->path, id, NULL);
    const char *const entries[] = {by_id, by_path};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (try_path(binaries, binary, entries[i], "elf") ||
            try_path(binaries, binary, entries[i], "vdso") ||
            try_path(binaries, binary, entries[i], ""))
            take_cached_debug_file(binary->file, entries[i]);
}

static void search(const struct binaries *binaries, struct binary *binary, const char *name)
{
    FOR_EACH (const char, root, binaries->roots)
        try_path(binaries, binary, root, binary->path);
    for (unsigned i = 0; i < binaries->caches->len && binary->build_id[0]; i++)
        try_cache(binaries, binary, binaries->caches->pdata[i]);
    try_path(binaries, binary, "", binary->path);
    FOR_EACH (const char, root, binaries->roots)
        try_path(binaries, binary, root, name);
    try_path(binaries, binary, binaries->beside, name);
}

/* The larger of two copies is the one that isn't stripped. */
static int larger_first(const void *left, const void *right)
{
    const struct neighbour *one = *(void *const *)left, *other = *(void *const *)right;
    return one->size == other->size ? strcmp(one->name, other->name)
                                    : (one->size < other->size ? 1 : -1);
}

static GPtrArray *list_neighbours(const char *beside)
{
    GPtrArray *neighbours = g_ptr_array_new_with_free_func(neighbour_free);
    g_autoptr(GDir) directory = g_dir_open(beside, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(beside, name, NULL);
        g_autoptr(elf_file) file =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? elf_file_open(path, NULL) : NULL;
        if (file)
            g_ptr_array_add(neighbours,
                            NEW(struct neighbour, g_strdup(name), image_build_id(file->image),
                                g_bytes_get_size(file->image)));
    }
    g_ptr_array_sort(neighbours, larger_first);
    return neighbours;
}

static void search_by_id(struct binaries *binaries, struct binary *binary)
{
    if (!binaries->neighbours)
        binaries->neighbours = list_neighbours(binaries->beside);
    FOR_EACH (const struct neighbour, neighbour, binaries->neighbours)
        if (is_wanted_id(neighbour->build_id, binary->build_id))
            try_path(binaries, binary, binaries->beside, neighbour->name);
}

static bool is_vdso(const char *name)
{
    return g_str_equal(name, VDSO_PATH) || g_str_equal(name, VDSO_FILE);
}

/* A file goes by the name that the process knew it by. */
static struct elf_file *end_search(struct binary *binary)
{
    g_autofree char *name = g_path_get_basename(binary->path);
    binary->searched = true;
    if (binary->file) {
        g_free(binary->file->name);
        binary->file->vdso = is_vdso(name);
        binary->file->name = g_utf8_make_valid(binary->file->vdso ? VDSO_PATH : name, -1);
    } else if (!binary->complaint) {
        binary->complaint = "not found; put it beside the input, or name its root with --sysroot";
    }
    return binary->file;
}

struct elf_file *binaries_find(struct binaries *binaries, struct binary *binary)
{
    if (binary->searched)
        return binary->file;
    g_autofree char *name = g_path_get_basename(binary->path);
    search(binaries, binary, name);
    if (is_vdso(name) && !binary->file)
        search(binaries, binary, VDSO_FILE);
    if (binary->build_id[0] && !binary->file)
        search_by_id(binaries, binary);
    return end_search(binary);
}

struct elf_file *binaries_take(struct binaries *binaries, struct binary *binary, const char *path)
{
    try_path(binaries, binary, "", path);
    return end_search(binary);
}

void binary_reject(struct binary *binary, const char *complaint)
{
    g_clear_pointer(&binary->file, elf_file_unref);
    binary->complaint = complaint;
}
