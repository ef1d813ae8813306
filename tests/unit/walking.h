/* Walks a snapshot in this process, and keeps the frames. */
#pragma once

#include "tests/unit/suite.h"
#include "unwind/walk.h"

#define KEPT_FRAMES 128
/* No walk of these small stacks may report or read more, whatever has been damaged. */
#define ENDLESS_FRAMES 20000
#define ENDLESS_READS 4000000

struct kept_walk {
    struct snapshot_walk walk;
    enum sw_end end;
    size_t depth;
    uint64_t pcs[KEPT_FRAMES], sps[KEPT_FRAMES];
};

static inline bool keep_frame(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct kept_walk *kept = (struct kept_walk *)walk;
    const struct arch *arch = kept->walk.snapshot->arch;
    if (kept->depth < KEPT_FRAMES) {
        kept->pcs[kept->depth] = valid >> arch->pc & 1 ? registers[arch->pc] : 0;
        kept->sps[kept->depth] = valid >> arch->sp & 1 ? registers[arch->sp] : 0;
    }
    return ++kept->depth < ENDLESS_FRAMES;
}

static inline void read_too_much(struct snapshot_walk *walk)
{
    (void)walk;
    ck_abort_msg("the walk reads without end");
}

static inline struct kept_walk walk_with(const struct walker *walker,
                                         const struct snapshot *snapshot, bool offer_stack)
{
    struct kept_walk kept = {.walk = {.public.report = keep_frame, .exhausted = read_too_much}};
    snapshot_walk_start(&kept.walk, snapshot);
    kept.walk.module_reads = kept.walk.other_reads = ENDLESS_READS;
    if (offer_stack)
        snapshot_walk_offer_stack(&kept.walk);
    kept.end = SW_END_ERROR;
    if (walker->state)
        kept.end = walker->unwinder->walk(walker->state, &kept.walk.public);
    return kept;
}
