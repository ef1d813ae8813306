#include "harness/recording/format.h"

#include "harness/recording/cfi_limit.h"
#include "harness/support/cursor.h"

void batch_free(struct batch *batch)
{
    g_bytes_unref(batch->snapshots);
    g_bytes_unref(batch->truth);
    g_clear_pointer(&batch->files, g_ptr_array_unref);
    g_clear_pointer(&batch->amendments, g_hash_table_unref);
    g_free(batch);
}

static void put_image(GString *out, GBytes *image)
{
    size_t size = 0;
    const void *bytes = image ? g_bytes_get_data(image, &size) : "";
    put_number(out, size);
    while (out->len % FILE_ALIGNMENT)
        g_string_append_c(out, 0);
    put_bytes(out, bytes, size);
}

GBytes *file_encode(const struct elf_file *file)
{
    GString *out = g_string_sized_new(g_bytes_get_size(file->image) + 1024);
    put_number(out, file->vdso ? FILE_VDSO : 0);
    put_number(out, strlen(file->name));
    g_string_append(out, file->name);
    put_image(out, file->image);
    put_image(out, file->debug_image);
    return g_string_free_to_bytes(out);
}

static GBytes *take_image(struct cursor *cursor, GBytes *content)
{
    uint64_t size = cursor_number(cursor);
    cursor_bytes(cursor, -cursor->offset % FILE_ALIGNMENT);
    if (!cursor_bytes(cursor, size) || size == 0)
        return NULL;
    return g_bytes_new_from_bytes(content, cursor->offset - size, size);
}

struct elf_file *file_decode(GBytes *content, GError **error)
{
    struct cursor cursor = cursor_over(content);
    uint64_t flags = cursor_number(&cursor), length = cursor_number(&cursor);
    g_autofree char *name = g_strndup((const char *)cursor_bytes(&cursor, length), length);
    g_autoptr(GBytes) image = take_image(&cursor, content);
    g_autoptr(GBytes) debug_image = take_image(&cursor, content);
    if (cursor.failed || !image)
        return fail_null(error, STATUS_BAD_INPUT, "a file's chunk is malformed");
    g_autoptr(elf_file) file = elf_file_new(name, image, error);
    if (!file)
        return NULL;
    file->vdso = flags & FILE_VDSO;
    file->debug_image = g_steal_pointer(&debug_image);
    return cfi_limit_check(file, error) ? g_steal_pointer(&file) : NULL;
}
