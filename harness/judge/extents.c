#include "harness/judge/extents.h"

#include "harness/recording/perf_writer.h"

/* perf's sizes are multiples of this, and it never reads the last so many bytes of its copy. */
#define PERF_WORD 8

void extents_init(struct extents *extents)
{
    *extents = (struct extents){.bytes = g_hash_table_new(NULL, NULL),
                                .frames = g_hash_table_new(NULL, NULL)};
}

void extents_clear(struct extents *extents)
{
    g_hash_table_unref(extents->bytes);
    g_hash_table_unref(extents->frames);
}

static uint64_t count_of(GHashTable *counts, const void *amount)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, amount));
}

static void count_one(GHashTable *counts, uint64_t amount)
{
    void *key = GSIZE_TO_POINTER(amount);
    g_hash_table_insert(counts, key, GSIZE_TO_POINTER(count_of(counts, key) + 1));
}

/*
 * A function saves what its caller needs below the caller's sp, or with a back chain, in the
 * caller's record. Returns 0 if the chain goes to a stack that no copy would reach.
 */
static uint64_t bytes_needed(const struct replay *replay)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame_record *record = &arch->frame_record;
    uint64_t sp = snapshot_sp(&replay->snapshot), bytes = 0;
    bool crosses = false;
    FOR_EACH (const struct area, area, replay->snapshot.areas)
        crosses |= area->kind == AREA_CROSSED_STACK;
    size_t depth = replay_depth(replay);
    for (size_t level = crosses ? 0 : depth - 1; level < depth; level++) {
        uint64_t own = replay_frame(replay, level)->registers[arch->sp];
        if (own < sp || own - sp > (crosses ? perf_stack_size(0) : 2 * MAX_STACK_SIZE))
            return 0;
        bytes = MAX(bytes, own - sp);
    }
    if (record->back_chain) {
        /* The outermost frame may have saved there the zero that ends a walk. */
        uint64_t next;
        if (snapshot_integer(&replay->snapshot, sp + bytes + record->previous, arch->word_size,
                             &next) &&
            next - (sp + bytes) < perf_stack_size(0))
            bytes = next - sp;
        bytes += record->return_address + arch->word_size;
    }
    return bytes + -bytes % PERF_WORD + PERF_WORD;
}

void extents_add(struct extents *extents, const struct arch *arch, const struct batch *batch)
{
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    while (replay_next(&replay, NULL)) {
        if (replay.truth.unjudged)
            continue;
        uint64_t bytes = bytes_needed(&replay);
        count_one(extents->frames, replay_depth(&replay));
        if (bytes)
            count_one(extents->bytes, bytes);
        else
            extents->on_other_stacks++;
    }
}

static uint64_t count_up_to(GHashTable *counts, uint64_t most)
{
    GHashTableIter iterator;
    uint64_t total = 0;
    g_hash_table_iter_init(&iterator, counts);
    for (void *amount, *count; g_hash_table_iter_next(&iterator, &amount, &count);)
        total += GPOINTER_TO_SIZE(amount) <= most ? GPOINTER_TO_SIZE(count) : 0;
    return total;
}

/* The least amount that is enough for this share of `all`, or UINT32_MAX. */
static uint64_t percentile(GHashTable *counts, uint64_t percent, uint64_t all)
{
    uint64_t low = 0, high = UINT32_MAX;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (count_up_to(counts, middle) * 100 >= all * percent)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct stack_needs *extents_describe(const struct extents *extents)
{
    GHashTable *bytes = extents->bytes;
    uint64_t sized = count_up_to(bytes, UINT64_MAX), all = sized + extents->on_other_stacks;
    if (!all)
        return NULL;
    uint64_t most = percentile(bytes, 100, sized);
    uint64_t size = perf_stack_size(MIN(percentile(bytes, ADVISED_PERCENT, all), most));
    return NEW(struct stack_needs, all, extents->on_other_stacks, percentile(bytes, 50, sized),
               percentile(bytes, 90, sized), percentile(bytes, 99, sized), most, size,
               count_up_to(bytes, size), percentile(extents->frames, 99, all));
}
