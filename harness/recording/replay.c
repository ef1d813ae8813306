#include "harness/recording/replay.h"

#include <inttypes.h>

/* A stack at the limit is recorded with its red zone, and grows in steps. */
#define STACK_MARGIN 4096

/* The innermost reason of some kind for not judging. */
struct doubt {
    enum unjudged reason;
    size_t depth; /* how many recorded frames there are, out from the one with the reason */
    uint64_t instruction;
};

/* A frame as it was recorded, with what follows from its amendments and those of its callers. */
struct recorded_frame {
    size_t depth;    /* how many true frames there are, out from this one */
    size_t detached; /* how many of them will never be returned to, and are not judged */
    struct doubt lost, excused;
};

static bool within(struct replay *replay, struct cursor *cursor, uint64_t amount, uint64_t limit,
                   const char *unit)
{
    if (!cursor->failed && amount > limit) {
        replay->limit = limit;
        replay->limited_unit = unit;
    }
    return cursor_expect(cursor, amount <= limit);
}

static const uint8_t *read_sized(struct cursor *cursor, uint64_t *size)
{
    *size = cursor_number(cursor);
    return cursor_bytes(cursor, *size);
}

static struct cursor read_part(struct cursor *cursor)
{
    uint64_t size;
    const uint8_t *bytes = read_sized(cursor, &size);
    return (struct cursor){.bytes = bytes, .size = bytes ? size : 0};
}

void replay_init(struct replay *replay, const struct arch *arch, const struct batch *batch)
{
    *replay = (struct replay){
        .batch = batch,
        .snapshot = {.arch = arch,
                     .frame.kind = FRAME_INTERRUPTED,
                     .areas = areas_new(),
                     .modules = g_array_new(false, false, sizeof(struct module))},
        .truth.frames = g_array_new(false, false, sizeof(struct frame)),
        .truth.amendments = g_array_new(false, false, sizeof(struct amendment)),
        .recorded = g_array_new(false, false, sizeof(struct recorded_frame)),
        .records = cursor_over(batch->snapshots),
    };
    if (batch->truth) {
        replay->chains = cursor_over(batch->truth);
        replay->ranges = read_part(&replay->chains);
        struct cursor own = batch->version_1 ? (struct cursor){0} : read_part(&replay->chains);
        if (own.size) {
            amendments_read(replay->amendments = amendments_new(), &own);
            within(replay, &own, g_hash_table_size(replay->amendments), MAX_AMENDMENTS,
                   "amendments");
        }
        replay->chains.failed |= own.failed;
        replay->next_chain = cursor_number(&replay->chains);
    }
}

void replay_clear(struct replay *replay)
{
    g_array_unref(replay->snapshot.areas);
    g_array_unref(replay->snapshot.modules);
    g_array_unref(replay->truth.frames);
    g_array_unref(replay->truth.amendments);
    g_array_unref(replay->recorded);
    g_clear_pointer(&replay->amendments, g_hash_table_unref);
    g_free(replay->note);
}

static uint64_t existing_registers(const struct replay *replay)
{
    return REGISTER_BIT(replay->snapshot.arch->register_count) - 1;
}

static bool area_fits(struct replay *replay, struct cursor *cursor, uint64_t size)
{
    return within(replay, cursor, size - MIN(size, STACK_MARGIN), MAX_STACK_SIZE, "bytes of stack");
}

static void read_modules(struct replay *replay, struct cursor *cursor)
{
    const GPtrArray *files = replay->batch->files;
    uint64_t count = cursor_number(cursor);
    g_array_set_size(replay->snapshot.modules, 0);
    for (uint64_t i = 0; i < count && within(replay, cursor, count, MAX_MODULES, "modules"); i++) {
        uint64_t number = cursor_number(cursor), bias = cursor_number(cursor);
        if (!cursor_expect(cursor, number < files->len))
            return;
        struct module module = {files->pdata[number], bias};
        g_array_append_val(replay->snapshot.modules, module);
    }
    replay->modules_changed = true;
}

static void read_areas(struct replay *replay, struct cursor *cursor)
{
    uint64_t count = cursor_number(cursor), size;
    g_array_set_size(replay->snapshot.areas, 0);
    replay->areas_changed = true;
    for (uint64_t i = 0; i < count && within(replay, cursor, count, MAX_AREAS, "ranges of memory");
         i++) {
        uint64_t kind = cursor_number(cursor), start = cursor_number(cursor);
        const uint8_t *bytes = read_sized(cursor, &size);
        if (cursor_expect(cursor, kind <= AREA_CODE && start + size >= start) &&
            area_fits(replay, cursor, size))
            memcpy(areas_add(replay->snapshot.areas, kind, start, size), bytes, size);
    }
}

static void read_record(struct replay *replay, struct cursor *cursor, uint64_t type)
{
    struct snapshot *snapshot = &replay->snapshot;
    struct area *first = snapshot->areas->len ? (struct area *)snapshot->areas->data : NULL;
    const uint8_t *bytes;
    uint64_t size, address;
    switch (type) {
    case RECORD_WRITE:
        address = snapshot_sp(snapshot) + cursor_difference(cursor);
        if ((bytes = read_sized(cursor, &size)))
            areas_write(snapshot->areas, address, bytes, size);
        if (bytes && replay->on_write)
            replay->on_write(replay->observer, address, size);
        return;
    case RECORD_GROW:
        bytes = read_sized(cursor, &size);
        if (cursor_expect(cursor, first && size <= first->start) &&
            area_fits(replay, cursor, first->end - first->start + size))
            memcpy(area_grow(first, size), bytes, size);
        return;
    case RECORD_AREAS:
        return read_areas(replay, cursor);
    case RECORD_MODULES:
        return read_modules(replay, cursor);
    case RECORD_VALID:
        snapshot->frame.valid = cursor_number(cursor) & existing_registers(replay);
        return;
    case RECORD_SYSCALL:
        replay->at_syscall = true;
        return;
    case RECORD_RESULT:
        cursor_difference(cursor);
        return;
    case RECORD_NOTE:
        bytes = read_sized(cursor, &size);
        g_free(replay->note);
        replay->note = g_strndup((const char *)bytes, size);
        return;
    default:
        cursor->failed = true;
    }
}

static void read_snapshot(struct replay *replay, struct cursor *cursor)
{
    const struct arch *arch = replay->snapshot.arch;
    uint64_t *registers = replay->snapshot.frame.registers, type;
    while ((type = cursor_number(cursor)) & 1)
        read_record(replay, cursor, type);
    registers[arch->pc] += cursor_difference(cursor);
    for (uint64_t count = type / 2; count; count--) {
        uint64_t index = cursor_number(cursor);
        if (!cursor_expect(cursor, index < (uint64_t)arch->register_count))
            return;
        registers[index] += cursor_difference(cursor);
    }
}

/* It directly follows the snapshot of its system call, even at the end of a batch. */
static void look_for_result(struct replay *replay)
{
    struct cursor ahead = replay->records;
    bool follows = cursor_number(&ahead) == RECORD_RESULT;
    replay->result = cursor_difference(&ahead);
    replay->has_result = follows && !ahead.failed;
}

static struct amendment read_amendment(struct replay *replay, struct cursor *cursor)
{
    GHashTable *const sets[] = {replay->amendments, replay->batch->amendments};
    replay->last_id += replay->batch->version_1 ? 0 : cursor_difference(cursor);
    /* Version 1 doesn't say which registers are preserved. */
    const struct arch *arch = replay->snapshot.arch;
    struct amendment all = {replay->last_id,
                            .unkept = replay->batch->version_1 ? arch->callee_saved : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        const struct amendment *found = sets[i] ? g_hash_table_lookup(sets[i], &all.id) : NULL;
        if (found)
            amendment_merge(&all, found);
    }
    return all;
}

static struct recorded_frame recorded_at(const struct replay *replay, size_t depth)
{
    return depth ? g_array_index(replay->recorded, struct recorded_frame, depth - 1)
                 : (struct recorded_frame){0};
}

static void read_frame(struct replay *replay, struct cursor *cursor)
{
    struct amendment amendment = read_amendment(replay, cursor);
    struct frame frame = replay->snapshot.frame;
    uint64_t kind = cursor_number(cursor);
    frame.kind = cursor_expect(cursor, kind <= FRAME_PLANTED) ? kind : FRAME_CALLER;
    frame.valid ^= cursor_number(cursor) & existing_registers(replay);
    FOR_EACH_REGISTER (index, cursor_number(cursor) & existing_registers(replay))
        frame.registers[index] += cursor_difference(cursor);

    struct recorded_frame recorded = recorded_at(replay, replay->recorded->len);
    if (amendment.flags & (NEVER_RETURNS | REWRITTEN))
        recorded.detached =
            recorded.depth + (amendment.flags & REWRITTEN && !(amendment.flags & NOT_A_FRAME));
    if (amendment.reason)
        *(is_lost(amendment.reason) ? &recorded.lost : &recorded.excused) =
            (struct doubt){amendment.reason, replay->recorded->len + 1, amendment.instruction};
    if (!(amendment.flags & NOT_A_FRAME)) {
        recorded.depth++;
        g_array_append_val(replay->truth.frames, frame);
        g_array_append_val(replay->truth.amendments, amendment);
    }
    g_array_append_val(replay->recorded, recorded);
}

static void read_chain(struct replay *replay, struct cursor *cursor)
{
    struct truth *truth = &replay->truth;
    uint64_t kept = cursor_number(cursor), added = cursor_number(cursor);
    uint64_t extent = cursor_number(cursor), outside = extent >> 1;
    if (!cursor_expect(cursor, kept <= replay->recorded->len && added <= cursor->size &&
                                   outside <= kept + added) ||
        !within(replay, cursor, kept + added, MAX_DEPTH, "frames"))
        return;
    g_array_set_size(replay->recorded, kept);
    g_array_set_size(truth->frames, recorded_at(replay, kept).depth);
    g_array_set_size(truth->amendments, truth->frames->len);
    truth->kept = truth->frames->len;
    for (uint64_t i = 0; i < added; i++)
        read_frame(replay, cursor);

    struct recorded_frame top = recorded_at(replay, kept + added);
    truth->outside = MAX(recorded_at(replay, outside).depth, top.detached);
    truth->whole = extent & 1 && !top.lost.reason && !top.excused.reason && !top.detached;
    truth->lost_at = top.lost.instruction;
    /* A frame beyond the window isn't judged, so a doubt about it spoils nothing. */
    replay->amended_reason = top.lost.depth > outside      ? top.lost.reason
                             : top.excused.depth > outside ? top.excused.reason
                                                           : JUDGED;
    replay->next_chain += cursor_more(cursor) ? cursor_number(cursor) : 0;
}

static void read_truth(struct replay *replay)
{
    uint32_t index = replay->done - 1;
    replay->truth.kept = replay->truth.frames->len;
    if (replay->done == replay->next_chain)
        read_chain(replay, &replay->chains);
    if (index >= replay->unjudged_to && cursor_more(&replay->ranges)) {
        replay->unjudged_from = cursor_number(&replay->ranges);
        replay->unjudged_to = cursor_number(&replay->ranges);
    }
    replay->truth.unjudged = replay->amended_reason;
    if (!replay->amended_reason && index >= replay->unjudged_from && index < replay->unjudged_to)
        replay->truth.unjudged = UNJUDGED_SWITCH;
}

bool replay_next(struct replay *replay, GError **error)
{
    if (replay->done == replay->batch->count)
        return false;
    replay->number = replay->batch->first + replay->done++;
    replay->modules_changed = replay->areas_changed = replay->at_syscall = replay->has_result =
        false;
    g_clear_pointer(&replay->note, g_free);
    read_snapshot(replay, &replay->records);
    if (replay->at_syscall)
        look_for_result(replay);
    if (replay->batch->truth)
        read_truth(replay);
    if (replay->limited_unit)
        return fail(error, STATUS_BAD_INPUT,
                    "snapshot %" PRIu64 ", in the chunk at offset %" PRIu64
                    ", is beyond the limit of %" PRIu64 " %s",
                    replay->number, replay->batch->offset, replay->limit, replay->limited_unit);
    if (replay->records.failed || replay->chains.failed || replay->ranges.failed)
        return fail(error, STATUS_BAD_INPUT,
                    "snapshot %" PRIu64 ", in the chunk at offset %" PRIu64 ", is malformed",
                    replay->number, replay->batch->offset);
    return true;
}
