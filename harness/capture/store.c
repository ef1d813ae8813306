#include "harness/capture/store.h"

#include "harness/capture/guest.h"
#include "harness/recording/debug_file.h"

#include <sys/stat.h>

static char *identify(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return g_strdup_printf("%ju:%ju:%jd.%ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static struct elf_file *load(const struct file_store *store, const char *path, GBytes *image)
{
    g_autofree char *name = path ? mapping_file_name(path) : g_strdup("[vdso]");
    g_autoptr(elf_file) file = image ? elf_file_new(name, image, NULL) : elf_file_open(path, NULL);
    if (!file || file->arch != store->arch)
        return NULL;
    file->vdso = !path;
    if (path)
        attach_debug_file(file, path, store->settings->sysroot, store->settings->debug_directory);
    return g_steal_pointer(&file);
}

static bool add_file(struct store *base, const char *path, GBytes *image,
                     struct stored_file *stored, GError **error)
{
    struct file_store *store = (struct file_store *)base;
    g_autofree char *identity =
        image ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, image) : identify(path);
    void *number;
    *stored =
        (struct stored_file){.is_program = identity && g_strcmp0(identity, store->program) == 0};
    if (identity && g_hash_table_lookup_extended(store->numbers, identity, NULL, &number)) {
        stored->number = GPOINTER_TO_UINT(number);
        stored->file = store->files->pdata[stored->number];
        return true;
    }
    stored->file = identity ? load(store, path, image) : NULL;
    if (!stored->file)
        return true;
    g_hash_table_insert(store->numbers, g_steal_pointer(&identity),
                        GUINT_TO_POINTER(store->files->len));
    g_ptr_array_add(store->files, stored->file);
    return writer_add_file(store->writer, stored->file, &stored->number, error);
}

static bool add_batch(struct store *store, GVariant *packed, GError **error)
{
    return writer_add_packed(((struct file_store *)store)->writer, packed, error);
}

void file_store_init(struct file_store *store, const struct arch *arch,
                     const struct capture_settings *settings)
{
    *store = (struct file_store){
        .store = {add_file, add_batch},
        .arch = arch,
        .settings = settings,
        .writer = writer_new(settings->recording),
        .files = g_ptr_array_new_with_free_func(elf_file_unref),
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    file_store_set_program(store, settings->program);
}

void file_store_set_program(struct file_store *store, const char *path)
{
    g_free(store->program);
    store->program = identify(path);
}

void file_store_clear(struct file_store *store)
{
    g_clear_pointer(&store->program, g_free);
    g_clear_pointer(&store->writer, writer_free);
    g_clear_pointer(&store->files, g_ptr_array_unref);
    g_clear_pointer(&store->numbers, g_hash_table_unref);
}
