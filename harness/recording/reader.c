#include "harness/recording/reader.h"

#include "harness/recording/amendment.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

#define REMEMBERED_FILES 12
#define MAX_REMEMBERED_SIZE (8 << 20)

/* Most recordings of a run hold the same libc, so its symbols and rows are read only once. */
struct remembered {
    GBytes *stored;
    struct elf_file *file;
};
static GQueue remembered_files = G_QUEUE_INIT;
G_LOCK_DEFINE_STATIC(remembered_files);

static struct elf_file *recall_file(GBytes *stored)
{
    struct elf_file *file = NULL;
    G_LOCK(remembered_files);
    for (GList *link = remembered_files.head; link && !file; link = link->next) {
        struct remembered *entry = link->data;
        if (g_bytes_equal(entry->stored, stored)) {
            file = elf_file_ref(entry->file);
            g_queue_unlink(&remembered_files, link);
            g_queue_push_head_link(&remembered_files, link);
        }
    }
    G_UNLOCK(remembered_files);
    return file;
}

static void remember_file(GBytes *stored, struct elf_file *file)
{
    struct remembered entry = {g_bytes_ref(stored), elf_file_ref(file)};
    G_LOCK(remembered_files);
    g_queue_push_head(&remembered_files, g_memdup2(&entry, sizeof(entry)));
    if (remembered_files.length > REMEMBERED_FILES) {
        g_autofree struct remembered *oldest = g_queue_pop_tail(&remembered_files);
        g_bytes_unref(oldest->stored);
        elf_file_unref(oldest->file);
    }
    G_UNLOCK(remembered_files);
}

struct chunk {
    struct chunk_header header;
    uint64_t offset;
    GBytes *stored; /* NULL if it was skipped */
};

static void chunk_clear(struct chunk *chunk)
{
    g_bytes_unref(chunk->stored);
}

AUTO_CLEARED(chunk, chunk_clear)

static bool damaged(const struct reader *reader, const struct chunk *chunk, const char *cause,
                    GError **error)
{
    return fail(error, STATUS_BAD_INPUT, "%s: damaged at offset %" PRIu64 ": %s", reader->name,
                chunk->offset, cause);
}

/* A few stored bytes can stand for very many, so sizes are checked before any is expanded. */
static const char *excess_in(const struct reader *reader, const struct chunk_header *header)
{
    bool json = header->type == CHUNK_HEAD || header->type == CHUNK_TAIL;
    if (header->size > (json ? MAX_JSON_SIZE : MAX_CHUNK_SIZE) ||
        header->stored_size > ZSTD_compressBound(header->size))
        return "a chunk is larger than the format allows";
    if (header->count > MAX_BATCH_SNAPSHOTS)
        return "a chunk has more snapshots than the format allows";
    if (header->type == CHUNK_FILE && reader->file_bytes + header->size > MAX_TOTAL_FILE_SIZE)
        return "its files together are larger than the format allows";
    return NULL;
}

static struct chunk_header read_header(struct cursor *cursor)
{
    struct chunk_header header;
    header.type = cursor_integer(cursor, 4);
    header.stored_size = cursor_integer(cursor, 4);
    header.size = cursor_integer(cursor, 4);
    header.thread = cursor_integer(cursor, 4);
    header.first = cursor_integer(cursor, 8);
    header.count = cursor_integer(cursor, 4);
    header.checksum = cursor_integer(cursor, 4);
    return header;
}

static bool read_chunk(struct reader *reader, struct chunk *chunk, GError **error)
{
    uint8_t raw[CHUNK_HEADER_SIZE];
    struct cursor cursor = {.bytes = raw, .size = fread(raw, 1, sizeof(raw), reader->stream)};
    struct chunk_header *header = &chunk->header;
    chunk->offset = reader->offset;
    if (cursor.size == 0 && reader->ending)
        return false;
    *header = read_header(&cursor);
    if (cursor.failed)
        return damaged(reader, chunk, "the file is cut short", error);
    const char *excess = excess_in(reader, header);
    if (excess)
        return damaged(reader, chunk, excess, error);

    reader->offset += CHUNK_HEADER_SIZE + header->stored_size;
    g_clear_pointer(&reader->ending, g_free);
    if (header->count && header->first + header->count <= reader->wanted)
        return fseeko(reader->stream, header->stored_size, SEEK_CUR) == 0 ||
               damaged(reader, chunk, "the file is cut short", error);
    uint8_t *stored = g_try_malloc(header->stored_size + 1);
    chunk->stored = g_bytes_new_take(stored, stored ? header->stored_size : 0);
    if (!stored || fread(stored, 1, header->stored_size, reader->stream) != header->stored_size)
        return damaged(reader, chunk, "the file is cut short", error);
    if (crc32(crc32(0, raw, sizeof(raw) - 4), stored, header->stored_size) != header->checksum)
        return damaged(reader, chunk, "a chunk's checksum is wrong", error);
    return true;
}

static GBytes *expand(const struct reader *reader, const struct chunk *chunk, GError **error)
{
    size_t stored_size, size = chunk->header.size;
    const void *stored = g_bytes_get_data(chunk->stored, &stored_size);
    bool plausible = ZSTD_getFrameContentSize(stored, stored_size) == size;
    g_autofree uint8_t *content = plausible ? g_try_malloc(size + 1) : NULL;
    if (plausible && !content)
        return fail_null(error, STATUS_BROKEN_TOOLS,
                         "%s: there isn't enough memory for the %zu bytes at offset %" PRIu64,
                         reader->name, size, chunk->offset);
    if (content && ZSTD_decompress(content, size, stored, stored_size) == size)
        return g_bytes_new_take(g_steal_pointer(&content), size);
    damaged(reader, chunk, "a chunk can't be decompressed", error);
    return NULL;
}

static bool read_head_or_tail(struct reader *reader, const struct chunk *chunk, GError **error)
{
    g_autoptr(GBytes) content = expand(reader, chunk, error);
    if (!content)
        return false;
    bool parsed = chunk->header.type == CHUNK_HEAD
                      ? head_parse(&reader->head, &reader->arch, content)
                      : (reader->ending = tail_parse_ending(content)) != NULL;
    return parsed || damaged(reader, chunk, "a chunk holds no JSON object", error);
}

static bool read_file(struct reader *reader, const struct chunk *chunk, GError **error)
{
    if (chunk->header.first != reader->files->len || !chunk->stored)
        return damaged(reader, chunk, "a file is out of order", error);
    struct elf_file *file = recall_file(chunk->stored);
    if (!file) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(GBytes) content = expand(reader, chunk, error);
        if (!content)
            return false;
        if (!(file = file_decode(content, &cause)))
            return damaged(reader, chunk, cause->message, error);
        if (g_bytes_get_size(content) <= MAX_REMEMBERED_SIZE)
            remember_file(chunk->stored, file);
    }
    g_ptr_array_add(reader->files, file);
    reader->file_bytes += chunk->header.size;
    return file->arch == reader->arch ||
           damaged(reader, chunk, "a file is of another architecture", error);
}

static bool read_start(struct reader *reader, GError **error)
{
    uint8_t raw[RECORDING_MAGIC_SIZE + 4];
    struct cursor cursor = {.bytes = raw, .size = fread(raw, 1, sizeof(raw), reader->stream)};
    const uint8_t *magic = cursor_bytes(&cursor, RECORDING_MAGIC_SIZE);
    uint64_t version = cursor_integer(&cursor, 4);
    if (!magic || memcmp(magic, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s: not a stepwind recording", reader->name);
    if (version == 0)
        return damaged(reader, &(struct chunk){.offset = RECORDING_MAGIC_SIZE},
                       "it has no format number", error);
    if (version > RECORDING_VERSION)
        return fail(error, STATUS_BAD_INPUT,
                    "%s: a recording of format %" PRIu64 ", but this stepwind reads only up to %d",
                    reader->name, version, RECORDING_VERSION);

    g_auto(chunk) chunk = {0};
    reader->offset = cursor.size;
    reader->version_1 = version == 1;
    if (!read_chunk(reader, &chunk, error))
        return false;
    if (chunk.header.type != CHUNK_HEAD || !chunk.stored)
        return damaged(reader, &chunk, "it has no heading", error);
    if (!read_head_or_tail(reader, &chunk, error))
        return false;
    return reader->arch || damaged(reader, &chunk, "its architecture is unknown", error);
}

static bool read_amendments(struct reader *reader, const struct chunk *chunk, GError **error)
{
    g_autoptr(GBytes) content = expand(reader, chunk, error);
    if (!content)
        return false;
    struct cursor cursor = cursor_over(content);
    amendments_read(reader->amendments, &cursor);
    if (g_hash_table_size(reader->amendments) > MAX_AMENDMENTS)
        return damaged(reader, chunk, "it has more amendments than the format allows", error);
    return !cursor.failed || damaged(reader, chunk, "an amendment is malformed", error);
}

static void read_guest_ending(struct reader *reader)
{
    g_auto(chunk) chunk = {0};
    g_autoptr(GBytes) content =
        read_chunk(reader, &chunk, NULL) && chunk.stored ? expand(reader, &chunk, NULL) : NULL;
    guest_ending_free(reader->guest);
    reader->guest = content ? tail_parse_guest(content) : NULL;
}

/*
 * Amendments and the guest's ending follow the snapshots, but are needed first. Damage to any chunk
 * but an amendment is reported when the batches before it have been read.
 */
static bool read_ahead(struct reader *reader, GError **error)
{
    uint64_t start = reader->offset;
    uint8_t raw[CHUNK_HEADER_SIZE];
    reader->lacks_amendments = !reader->version_1;
    for (uint64_t offset = start; fseeko(reader->stream, (off_t)offset, SEEK_SET) == 0 &&
                                  fread(raw, sizeof(raw), 1, reader->stream) == 1;) {
        struct cursor cursor = {.bytes = raw, .size = sizeof(raw)};
        struct chunk_header header = read_header(&cursor);
        uint32_t type = header.type;
        g_auto(chunk) chunk = {0};
        reader->offset = offset;
        (void)fseeko(reader->stream, (off_t)offset, SEEK_SET);
        reader->lacks_amendments &= type != CHUNK_TAIL;
        if (type == CHUNK_TAIL)
            read_guest_ending(reader);
        if (type == CHUNK_AMENDMENTS &&
            (!read_chunk(reader, &chunk, error) || !read_amendments(reader, &chunk, error)))
            return false;
        reader->snapshots += type == CHUNK_SNAPSHOTS ? header.count : 0;
        offset += CHUNK_HEADER_SIZE + (uint64_t)header.stored_size;
    }
    reader->offset = start;
    return fseeko(reader->stream, (off_t)start, SEEK_SET) == 0 ||
           fail(error, STATUS_BAD_INPUT, "%s: %s", reader->name, g_strerror(errno));
}

bool is_recording(const char *path)
{
    char magic[RECORDING_MAGIC_SIZE] = {0};
    FILE *stream = fopen(path, "re");
    bool read = stream && fread(magic, sizeof(magic), 1, stream) == 1;
    if (stream)
        (void)fclose(stream);
    return read && memcmp(magic, RECORDING_MAGIC, sizeof(magic)) == 0;
}

struct reader *reader_new(FILE *stream, const char *name, GError **error)
{
    g_autoptr(reader) reader = g_new0(struct reader, 1);
    reader->name = g_strdup(name);
    reader->stream = stream;
    reader->files = g_ptr_array_new_with_free_func(elf_file_unref);
    reader->amendments = amendments_new();
    return read_start(reader, error) && read_ahead(reader, error) ? g_steal_pointer(&reader) : NULL;
}

struct reader *reader_open(const char *path, GError **error)
{
    FILE *stream = fopen(path, "re");
    if (stream)
        return reader_new(stream, path, error);
    return fail_null(error, STATUS_BAD_INPUT, "%s: %s", path, g_strerror(errno));
}

void reader_free(struct reader *reader)
{
    (void)fclose(reader->stream);
    g_ptr_array_unref(reader->files);
    g_hash_table_unref(reader->amendments);
    head_clear(&reader->head);
    guest_ending_free(reader->guest);
    g_free(reader->ending);
    g_free(reader->name);
    g_free(reader);
}

static void *share_file(const void *file, void *unused)
{
    (void)unused;
    return elf_file_ref((struct elf_file *)file);
}

static bool read_batch_part(struct reader *reader, const struct chunk *chunk, struct batch *batch,
                            GError **error)
{
    const struct chunk_header *header = &chunk->header;
    bool truth = header->type == CHUNK_TRUTH;
    if (header->first < reader->next_snapshot || header->first > INT64_MAX ||
        (batch->truth && (truth || header->first != batch->first || header->count != batch->count)))
        return damaged(reader, chunk, "snapshots are out of order", error);
    batch->thread = header->thread;
    batch->first = header->first;
    batch->count = header->count;
    batch->offset = chunk->offset;
    return (*(truth ? &batch->truth : &batch->snapshots) = expand(reader, chunk, error)) != NULL;
}

struct batch *reader_next(struct reader *reader, GError **error)
{
    g_autoptr(batch) batch = g_new0(struct batch, 1);
    while (!batch->snapshots) {
        g_auto(chunk) chunk = {0};
        bool fine = read_chunk(reader, &chunk, error);
        uint32_t type = fine && chunk.stored ? chunk.header.type : 0;
        if (type == CHUNK_FILE)
            fine = read_file(reader, &chunk, error);
        else if (type == CHUNK_TAIL)
            fine = read_head_or_tail(reader, &chunk, error);
        else if (type == CHUNK_TRUTH || type == CHUNK_SNAPSHOTS)
            fine = read_batch_part(reader, &chunk, batch, error);
        if (!fine)
            return NULL;
    }
    reader->next_snapshot = batch->first + batch->count;
    batch->emulated = reader->head.emulated;
    batch->signer = head_signer(&reader->head, reader->arch);
    batch->version_1 = reader->version_1;
    batch->amendments = g_hash_table_ref(reader->amendments);
    batch->files = g_ptr_array_copy(reader->files, share_file, NULL);
    return g_steal_pointer(&batch);
}

bool import_was_whole(const struct reader *reader, GError **error)
{
    const struct head *head = &reader->head;
    return !head->damage || head->excerpt ||
           fail(error, STATUS_BAD_INPUT, "%s: %s",
                head->imported_from ? head->imported_from : reader->name, head->damage);
}
