/* The compressed records of a file are one zstd stream, cut without regard to what is in it. */
#include "harness/import/perf_file.h"

#include <zstd.h>

/* No kernel or perf comes near this, and little that is corrupt falls below it. */
#define MAX_RECORD_TYPE 255
#define UNPACKED_ROOM (4 * (UINT16_MAX + 1))

struct stream {
    perf_visitor *visit;
    void *data;
    ZSTD_DCtx *decompressor;
    ZSTD_outBuffer unpacked; /* what is not yet a whole record */
    uint64_t last_compressed;
};

/* Returns false if the header is impossible. The cursor fails if the record is incomplete. */
static bool take_record(struct cursor *cursor, struct perf_record *record)
{
    record->type = cursor_integer(cursor, 4);
    record->misc = cursor_integer(cursor, 2);
    uint64_t size = cursor_integer(cursor, 2);
    if (!cursor->failed &&
        (size < PERF_RECORD_HEADER_SIZE || !record->type || record->type > MAX_RECORD_TYPE))
        return false;
    record->body = cursor_take(cursor, size - PERF_RECORD_HEADER_SIZE);
    return true;
}

static bool visit_unpacked(struct stream *stream, const struct perf_record *outer, GError **error)
{
    ZSTD_outBuffer *buffer = &stream->unpacked;
    struct cursor cursor = {buffer->dst, buffer->pos, .big_endian = outer->body.big_endian};
    size_t used = 0;
    for (struct perf_record record = {.offset = outer->offset, .unpacked = true};;) {
        if (!take_record(&cursor, &record))
            return damaged_at(error, outer->offset, "a compressed record holds no valid records");
        if (cursor.failed)
            break;
        if (!stream->visit(stream->data, &record, error))
            return false;
        used = cursor.offset;
    }
    memmove(buffer->dst, cursor.bytes + used, buffer->pos -= used);
    return true;
}

static bool unpack(struct stream *stream, const struct perf_record *record, GError **error)
{
    struct cursor body = record->body;
    if (record->type == PERF_TOOL_COMPRESSED_PADDED)
        body = cursor_take(&body, cursor_integer(&body, 8));
    ZSTD_inBuffer input = {body.bytes, body.size, 0};
    stream->last_compressed = record->offset;
    for (bool filled = true; filled || input.pos < input.size;) {
        if (body.failed ||
            ZSTD_isError(ZSTD_decompressStream(stream->decompressor, &stream->unpacked, &input)))
            return damaged_at(error, record->offset, "a record can't be decompressed");
        filled = stream->unpacked.pos == stream->unpacked.size;
        if (!visit_unpacked(stream, record, error))
            return false;
    }
    return true;
}

/* Two records are followed by bytes that their size doesn't count. */
static uint64_t payload_size(struct perf_record record)
{
    if (record.type == PERF_TOOL_TRACING_DATA)
        return (cursor_integer(&record.body, 4) + 7) & ~UINT64_C(7);
    return record.type == PERF_TOOL_AUXTRACE ? cursor_integer(&record.body, 8) : 0;
}

static bool visit_all(struct stream *stream, const struct perf_file *file, GError **error)
{
    struct cursor cursor = cursor_at(file->content, file->data_start);
    cursor.size = MIN(cursor.size, file->data_end);
    while (cursor.offset < file->data_end) {
        struct perf_record record = {.offset = cursor.offset};
        if (!take_record(&cursor, &record))
            return damaged_at(error, record.offset, "no record starts here");
        if (!cursor_bytes(&cursor, payload_size(record)))
            return damaged_at(error, record.offset,
                              cursor.size < file->content.size ? "a record is longer than the rest"
                                                               : "the file is cut short");
        bool compressed =
            record.type == PERF_TOOL_COMPRESSED || record.type == PERF_TOOL_COMPRESSED_PADDED;
        if (!(compressed ? unpack(stream, &record, error)
                         : stream->visit(stream->data, &record, error)))
            return false;
    }
    return !stream->unpacked.pos ||
           damaged_at(error, stream->last_compressed, "the compressed records are cut short");
}

bool perf_each_record(const struct perf_file *file, perf_visitor *visit, void *data, GError **error)
{
    g_autofree void *room = g_malloc(UNPACKED_ROOM);
    struct stream stream = {visit, data, ZSTD_createDCtx(), {room, UNPACKED_ROOM, 0}, 0};
    bool visited = visit_all(&stream, file, error);
    ZSTD_freeDCtx(stream.decompressor);
    return visited;
}
