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

struct survey {
    GArray *levels;    /* those that both chains have, outermost first */
    ptrdiff_t surplus; /* how many more frames the walk has than the truth */
};

void survey_init(struct survey *survey);
void survey_clear(struct survey *survey);
AUTO_CLEARED(survey, survey_clear)

/* It must be given each of a batch's snapshots in turn. */
void survey_update(struct survey *survey, const struct replay *replay, const struct walk *walk,
                   const struct column *column);

/* These take NULL for no survey, and then look at every level. */

/* How many frames have the right pc, from level 0. */
size_t survey_agreed(const struct survey *survey, const struct replay *replay,
                     const struct walk *walk);
/* The first level from this one that may have a flaw, or one beyond the walk. */
size_t survey_next_suspect(const struct survey *survey, size_t level);

struct caller_scores {
    uint32_t right_sp, right_registers, repairs;
};

/* Of the callers among the first `found` frames, which have the right pc. */
struct caller_scores survey_scores(const struct survey *survey, const struct replay *replay,
                                   const struct walk *walk, size_t found);
