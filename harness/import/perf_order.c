/*
 * perf empties each processor's buffer in turn, so a sample can come before the mapping that it
 * needs, though never by more than one round.
 */
#include "harness/import/perf_entry.h"

/* Beyond this, a file that never ends a round is ordered in pieces. */
#define MAX_HELD_BYTES (UINT64_C(256) << 20)

struct held {
    uint64_t time;
    struct perf_record record; /* it owns its bytes if they were unpacked */
};

struct queue {
    const struct perf_file *file;
    uint64_t records_left;
    perf_entry_visitor *visit;
    void *data;
    GArray *held;
    uint64_t held_bytes;
    uint64_t latest, settled; /* the latest time so far, and at the end of the last round */
};

static void clear_held(void *argument)
{
    struct held *held = argument;
    if (held->record.unpacked)
        g_free((void *)held->record.body.bytes);
}

static uint64_t cost_of(const struct held *held)
{
    return sizeof(*held) + (held->record.unpacked ? held->record.body.size : 0);
}

DEFINE_ORDER(earlier_first, struct held, item->time)

static bool release(struct queue *queue, uint64_t until, GError **error)
{
    unsigned count = 0;
    g_array_sort(queue->held, earlier_first);
    for (; count < queue->held->len; count++) {
        const struct held *held = &g_array_index(queue->held, struct held, count);
        struct perf_entry entry;
        if (held->time > until)
            break;
        if (!perf_entry_parse(queue->file, &held->record, &entry, error) ||
            !queue->visit(queue->data, &entry, error))
            return false;
        queue->held_bytes -= cost_of(held);
    }
    g_array_remove_range(queue->held, 0, count);
    return true;
}

static bool take(struct queue *queue, const struct perf_record *record, GError **error)
{
    struct perf_entry entry;
    if (record->type == PERF_TOOL_FINISHED_ROUND) {
        uint64_t until = queue->settled;
        queue->settled = queue->latest;
        return release(queue, until, error);
    }
    if (!perf_entry_parse(queue->file, record, &entry, error))
        return false;
    /* What perf makes up for processes that were already running has no time. */
    if (!entry.time || entry.time == UINT64_MAX)
        return queue->visit(queue->data, &entry, error);
    struct held held = {entry.time, *record};
    if (record->unpacked)
        held.record.body.bytes = g_memdup2(record->body.bytes, record->body.size);
    g_array_append_val(queue->held, held);
    queue->latest = MAX(queue->latest, entry.time);
    queue->held_bytes += cost_of(&held);
    return queue->held_bytes < MAX_HELD_BYTES || release(queue, UINT64_MAX, error);
}

static bool take_until_count(void *argument, const struct perf_record *record, GError **error)
{
    struct queue *queue = argument;
    return take(queue, record, error) && --queue->records_left;
}

bool perf_each_entry(const struct perf_file *file, uint64_t count, perf_entry_visitor *visit,
                     void *data, GError **error)
{
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct held));
    struct queue queue = {file, count, visit, data, .held = held};
    g_array_set_clear_func(held, clear_held);
    if (count)
        perf_each_record(file, take_until_count, &queue, error);
    return !queue.records_left && release(&queue, UINT64_MAX, error);
}
