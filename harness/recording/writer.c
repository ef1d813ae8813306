#include "harness/recording/writer.h"

#include "harness/support/cursor.h"

#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

/* Files are large and the same in most recordings, so speed matters more than size. */
#define FILE_LEVEL (-1)
#define SNAPSHOT_LEVEL 1

/* The thread, the count of snapshots, the far amendments, the truth and the snapshots. */
#define PACKED_BATCH "(uu@ay@ay@ay)"

struct writer {
    char *path;
    GMutex lock;
    ZSTD_CCtx *compressor;
    unsigned files;
    uint64_t next_snapshot;
};

struct writer *writer_new(const char *path)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->path = g_strdup(path);
    writer->compressor = ZSTD_createCCtx();
    g_mutex_init(&writer->lock);
    return writer;
}

void writer_free(struct writer *writer)
{
    ZSTD_freeCCtx(writer->compressor);
    g_mutex_clear(&writer->lock);
    g_free(writer->path);
    g_free(writer);
}

static bool put_in_file(const char *path, const char *mode, const GString *bytes, GError **error)
{
    FILE *file = fopen(path, mode);
    bool written = file && fwrite(bytes->str, 1, bytes->len, file) == bytes->len;
    if ((file && fclose(file) != 0) || !written)
        return fail(error, STATUS_BROKEN_TOOLS, "can't write %s: %s", path, g_strerror(errno));
    return true;
}

static bool add_chunk(struct writer *writer, struct chunk_header header, const void *content,
                      size_t size, GError **error)
{
    if (size > MAX_CHUNK_SIZE)
        return fail(error, STATUS_BAD_INPUT, "%zu bytes are too many for one chunk of a recording",
                    size);
    size_t room = ZSTD_compressBound(size);
    g_autofree uint8_t *stored = g_malloc(room);
    size_t stored_size = ZSTD_compressCCtx(writer->compressor, stored, room, content, size,
                                           header.type == CHUNK_FILE ? FILE_LEVEL : SNAPSHOT_LEVEL);
    if (ZSTD_isError(stored_size))
        return fail(error, STATUS_BROKEN_TOOLS, "zstd: %s", ZSTD_getErrorName(stored_size));

    g_autoptr(GString) out = g_string_sized_new(CHUNK_HEADER_SIZE + stored_size);
    put_integer(out, header.type, 4);
    put_integer(out, stored_size, 4);
    put_integer(out, size, 4);
    put_integer(out, header.thread, 4);
    put_integer(out, header.first, 8);
    put_integer(out, header.count, 4);
    put_integer(out, crc32(crc32(0, (uint8_t *)out->str, out->len), stored, stored_size), 4);
    put_bytes(out, stored, stored_size);
    return put_in_file(writer->path, "ae", out, error);
}

static bool add_bytes(struct writer *writer, struct chunk_header header, GBytes *content,
                      GError **error)
{
    return add_chunk(writer, header, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                     error);
}

bool recording_create(const char *path, const struct arch *arch, const struct head *head,
                      GError **error)
{
    g_autofree char *json = head_json(head, arch);
    g_autoptr(GString) start = g_string_new_len(RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
    put_integer(start, RECORDING_VERSION, 4);
    g_autoptr(writer) writer = writer_new(path);
    return put_in_file(path, "we", start, error) &&
           add_chunk(writer, (struct chunk_header){.type = CHUNK_HEAD}, json, strlen(json), error);
}

bool writer_add_file(struct writer *writer, const struct elf_file *file, unsigned *number,
                     GError **error)
{
    g_autoptr(GBytes) content = file_encode(file);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    *number = writer->files++;
    return add_bytes(writer, (struct chunk_header){.type = CHUNK_FILE, .first = *number}, content,
                     error);
}

static GVariant *pack_bytes(const void *bytes, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1);
}

GVariant *batch_pack(struct encoder *encoder, uint32_t thread)
{
    g_autoptr(GBytes) truth = encoder->count ? encoder_truth(encoder) : NULL;
    gsize truth_size = 0;
    const void *truth_bytes = truth ? g_bytes_get_data(truth, &truth_size) : NULL;
    GString *far = encoder->far_amendments, *snapshots = encoder->snapshots;
    GVariant *packed = g_variant_new(
        PACKED_BATCH, thread, encoder->count, pack_bytes(far->str, far->len),
        pack_bytes(truth_bytes, truth_size), pack_bytes(snapshots->str, snapshots->len));
    g_string_truncate(far, 0);
    if (encoder->count)
        encoder_reset(encoder);
    return packed;
}

static bool add_part(struct writer *writer, struct chunk_header header, enum chunk_type type,
                     GVariant *part, GError **error)
{
    size_t size = g_variant_get_size(part);
    header.type = type;
    return !size || add_chunk(writer, header, g_variant_get_data(part), size, error);
}

bool writer_add_packed(struct writer *writer, GVariant *packed, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    g_autoptr(GVariant) held = g_variant_ref_sink(packed);
    g_autoptr(GVariant) far = NULL, truth = NULL, snapshots = NULL;
    struct chunk_header header = {.first = writer->next_snapshot};
    g_variant_get(held, PACKED_BATCH, &header.thread, &header.count, &far, &truth, &snapshots);
    writer->next_snapshot += header.count;
    /* The truth comes first, so that snapshots are complete as soon as they are read. */
    return add_part(writer, (struct chunk_header){0}, CHUNK_AMENDMENTS, far, error) &&
           (!header.count || (add_part(writer, header, CHUNK_TRUTH, truth, error) &&
                              add_part(writer, header, CHUNK_SNAPSHOTS, snapshots, error)));
}

bool writer_add_batch(struct writer *writer, struct encoder *encoder, uint32_t thread,
                      GError **error)
{
    return writer_add_packed(writer, batch_pack(encoder, thread), error);
}

void writer_skip_to(struct writer *writer, uint64_t number)
{
    writer->next_snapshot = MAX(writer->next_snapshot, number);
}

bool writer_finish(struct writer *writer, const char *ending, const struct guest_ending *guest,
                   GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    g_autofree char *json = tail_json(ending, writer->next_snapshot, guest);
    return add_chunk(writer, (struct chunk_header){.type = CHUNK_TAIL}, json, strlen(json), error);
}
