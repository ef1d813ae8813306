/*
 * What each level of a walk comes to against the truth. Where the walk and the truth both keep
 * their outer frames from one snapshot to the next, so does this, and judging takes no longer with
 * depth.
 */
#pragma once

#include "harness/worker/walks.h"

/* Both chains must have this level. */
static inline bool same_pc(const struct replay *replay, const struct walk *walk, size_t level)
{
    int pc = replay->snapshot.arch->pc;
    return replay_frame(replay, level)->registers[pc] == walk_register(walk, level, pc);
}

struct levels {
    GArray *each;      /* those that both chains have, outermost first */
    ptrdiff_t surplus; /* how many more frames the walk has than the truth */
};

void levels_init(struct levels *levels);
void levels_clear(struct levels *levels);
AUTO_CLEARED(levels, levels_clear)

/* It must be given each of a batch's snapshots in turn. */
void levels_update(struct levels *levels, const struct replay *replay, const struct walk *walk,
                   const struct column *column);

/* If `levels` is NULL, these look at each level afresh. */

/* How many frames have the right pc, from level 0. */
size_t levels_agreed(const struct levels *levels, const struct replay *replay,
                     const struct walk *walk);
/* The first level from this one that may have a flaw, or one beyond the walk. */
size_t levels_next_suspect(const struct levels *levels, size_t level);

struct caller_scores {
    uint32_t right_sp, right_registers, repairs;
};

/* Of the callers among the first `found` frames, which have the right pc. */
struct caller_scores levels_scores(const struct levels *levels, const struct replay *replay,
                                   const struct walk *walk, size_t found);
