/*
 * Reads a recording, names its frames, walks them and judges the walks, all in one process.
 *
 * Inputs are real recordings. The mutator opens one chunk, changes it and seals it again, since
 * changes to the file itself would stop at a checksum.
 */
#include "harness/judge/tally.h"
#include "harness/recording/reader.h"
#include "harness/report/listing.h"
#include "harness/results/results.h"
#include "tests/fuzz/fuzz.h"
#include "unwind/walk.h"

#include <zlib.h>
#include <zstd.h>

#define MAX_JUDGED 64
#define MAX_FRAMES 16
#define MAX_OPENED_SIZE (1 << 16)

struct collected {
    struct snapshot_walk source;
    struct walk walk;
    uint64_t words[MAX_FRAMES * (FRAME_REGISTERS + MAX_REGISTERS)];
};

static bool collect(const struct sw_walk *source, const uint64_t *registers, uint64_t valid)
{
    struct collected *collected = (struct collected *)source;
    struct walk *walk = &collected->walk;
    if (walk->depth == MAX_FRAMES)
        return false;
    uint64_t *words = collected->words + walk->depth++ * walk->frame_words;
    words[FRAME_VALID] = valid;
    FOR_EACH_REGISTER (index, valid)
        words[walk->positions[index]] = registers[index];
    return true;
}

static void walk_snapshot(struct collected *collected, const struct snapshot *snapshot)
{
    *collected = (struct collected){
        .source.public.report = collect,
        .walk = {.words = collected->words, .frame_words = FRAME_REGISTERS + MAX_REGISTERS}};
    for (int i = 0; i < MAX_REGISTERS; i++)
        collected->walk.positions[i] = FRAME_REGISTERS + i;
    struct walker *walker = walker_new(&frame_pointer_unwinder, snapshot->arch, snapshot->modules);
    snapshot_walk_start(&collected->source, snapshot);
    walker->unwinder->walk(walker->state, &collected->source.public);
    walker_free(walker);
}

/* The walk is judged as if it had used the tables, so that their rows are applied. */
static void judge_snapshot(struct tally *tally, const struct replay *replay)
{
    static const struct column as_dwarf = {"fuzz", .description.traits =
                                                       SW_READS_EH_FRAME | SW_READS_DEBUG_FRAME};
    static struct collected collected;
    walk_snapshot(&collected, &replay->snapshot);

    g_autoptr(GArray) callchain = callchain_of(replay, &collected.walk);
    for (unsigned i = 0; i < callchain->len; i++)
        g_free(frame_text(callchain_at(callchain, i)));

    struct verdict verdict;
    bool exact = verdict_compare(&verdict, replay, &collected.walk);
    tally_walk(tally, replay, &collected.walk, &verdict, exact);
    if (!exact) {
        verdict_blame(&verdict, replay, &collected.walk, &as_dwarf, replay->number % 2 * 64);
        struct miss miss = miss_of(replay, &verdict);
        tally_miss(tally, &miss);
    }
}

static void read_all(struct reader *reader, GError **error)
{
    g_autoptr(tally) tally = tally_new();
    for (struct batch *batch; !*error && (batch = reader_next(reader, error)); batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        while (replay_next(&replay, error))
            if (tally->scores.snapshots < MAX_JUDGED)
                judge_snapshot(tally, &replay);
    }
    g_autoptr(results) results = results_new();
    tally_describe(tally, list_add(&results->cells, g_new0(struct cell, 1)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(reader) reader = stream ? reader_new(stream, "input", &error) : NULL;
    if (reader)
        read_all(reader, &error);
    g_assert_true(!error || error_status(error) == STATUS_BAD_INPUT);
    return 0;
}

/* Where one chunk, chosen evenly, starts and ends. */
static bool choose_chunk(const uint8_t *data, size_t size, GRand *random, size_t *start,
                         size_t *end)
{
    struct cursor cursor = {data, size, .offset = MIN(size, RECORDING_MAGIC_SIZE + 4)};
    for (int seen = 0;;) {
        size_t offset = cursor.offset;
        cursor_bytes(&cursor, 4);
        if (!cursor_bytes(&cursor, cursor_integer(&cursor, 4) + CHUNK_HEADER_SIZE - 8))
            return seen;
        if (g_rand_int_range(random, 0, ++seen) == 0) {
            *start = offset;
            *end = cursor.offset;
        }
    }
}

static void set_field(GString *chunk, size_t offset, uint32_t value)
{
    value = GUINT32_TO_LE(value);
    memcpy(chunk->str + offset, &value, sizeof(value));
}

static void mutate_content(GString *chunk, GRand *random)
{
    static uint8_t content[MAX_OPENED_SIZE];
    size_t size = ZSTD_decompress(content, sizeof(content), chunk->str + CHUNK_HEADER_SIZE,
                                  chunk->len - CHUNK_HEADER_SIZE);
    size = ZSTD_isError(size) ? 0 : size;
    /* An ELF file is full of offsets, so most changes to one keep its length. */
    if (size && g_str_has_prefix(chunk->str, "FILE") && g_rand_int_range(random, 0, 16)) {
        size_t from = g_rand_int_range(random, 0, (int)size), length = MIN(size - from, 16);
        LLVMFuzzerMutate(content + from, length, length);
    } else {
        size = LLVMFuzzerMutate(content, size, MIN(size + 256, sizeof(content)));
    }
    size_t room = ZSTD_compressBound(size);
    g_string_set_size(chunk, CHUNK_HEADER_SIZE + room);
    size_t stored = ZSTD_compress(chunk->str + CHUNK_HEADER_SIZE, room, content, size, 1);
    g_string_set_size(chunk, CHUNK_HEADER_SIZE + stored);
    set_field(chunk, 8, size);
}

static void seal(GString *chunk)
{
    const uint8_t *bytes = (uint8_t *)chunk->str;
    size_t stored = chunk->len - CHUNK_HEADER_SIZE;
    set_field(chunk, 4, stored);
    set_field(chunk, CHUNK_HEADER_SIZE - 4,
              crc32(crc32(0, bytes, CHUNK_HEADER_SIZE - 4), bytes + CHUNK_HEADER_SIZE, stored));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int choice = g_rand_int_range(random, 0, 32);
    size_t start = 0, end = 0;
    if (choice == 0 || !choose_chunk(data, size, random, &start, &end))
        return LLVMFuzzerMutate(data, size, room);

    g_autoptr(GString) chunk = g_string_new_len((char *)data + start, (gssize)(end - start));
    if (choice < 4)
        LLVMFuzzerMutate((uint8_t *)chunk->str, CHUNK_HEADER_SIZE - 4, CHUNK_HEADER_SIZE - 4);
    else
        mutate_content(chunk, random);
    seal(chunk);
    if (choice == 4) /* it is added after the original */
        start = end;
    if (start + chunk->len + (size - end) > room)
        return size;
    memmove(data + start + chunk->len, data + end, size - end);
    memcpy(data + start, chunk->str, chunk->len);
    return start + chunk->len + (size - end);
}
