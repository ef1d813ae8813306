#include "harness/judge/verdict.h"

/* Whether the true frames beyond the innermost caller are in the walk, from its level `start`. */
static bool has_outer_frames(const struct replay *replay, const struct walk *walk, size_t start)
{
    int pc = replay->snapshot.arch->pc;
    /* If that caller is the last to be judged, the next frame shows that the walk went on. */
    size_t depth = MAX(replay_judged_depth(replay), 3);
    if (replay_depth(replay) < depth || walk->depth < start + depth - 2)
        return false;
    for (size_t i = 0; i < depth - 2; i++)
        if (replay_frame(replay, 2 + i)->registers[pc] != walk_register(walk, start + i, pc))
            return false;
    return true;
}

bool loses_only_caller(const struct replay *replay, const struct walk *walk)
{
    return walk->end < WALK_HANG && same_pc(replay, walk, 0) &&
           (has_outer_frames(replay, walk, 1) || has_outer_frames(replay, walk, 2));
}

static enum ending ending_of(const struct replay *replay, const struct walk *walk, size_t agreed)
{
    bool complete = agreed == replay_depth(replay);
    if (complete && walk->depth > agreed && replay->truth.whole)
        return ENDING_OVERRUN;
    if (walk->end != WALK_OUTERMOST)
        return ENDING_ERROR;
    return complete ? ENDING_CLEAN : ENDING_SILENT;
}

struct chain_rest walk_rest(const struct walk *walk, size_t level, int pc)
{
    struct chain_rest rest = {.depth = walk->depth - level};
    for (size_t i = 0; i < MIN(rest.depth, 2); i++)
        rest.pcs[i] = walk_register(walk, level + i, pc);
    return rest;
}

enum mismatch_kind classify_mismatch(enum walk_end end, struct chain_rest found,
                                     struct chain_rest right)
{
    if (end >= WALK_HANG)
        return end == WALK_CRASH ? KIND_CRASH : KIND_HANG;
    if (!found.depth)
        return KIND_TRUNCATED;
    if (right.depth > 1 && right.pcs[1] == found.pcs[0])
        return KIND_MISSING_FRAME;
    return !right.depth || (found.depth > 1 && found.pcs[1] == right.pcs[0]) ? KIND_EXTRA_FRAME
                                                                             : KIND_WRONG_FRAME;
}

bool verdict_compare(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    return verdict_compare_levels(verdict, replay, walk, NULL);
}

bool verdict_compare_levels(struct verdict *verdict, const struct replay *replay,
                            const struct walk *walk, const struct levels *levels)
{
    size_t agreed = levels_agreed(levels, replay, walk);
    verdict->levels = levels;
    verdict->agreed = agreed;
    verdict->ending = ending_of(replay, walk, agreed);
    if (agreed >= replay_judged_depth(replay) && walk->end < WALK_HANG)
        return true;
    int pc = replay->snapshot.arch->pc;
    struct chain_rest truth = {.depth = replay_depth(replay) - agreed};
    for (size_t i = 0; i < MIN(truth.depth, 2); i++)
        truth.pcs[i] = replay_frame(replay, agreed + i)->registers[pc];
    verdict->kind = classify_mismatch(walk->end, walk_rest(walk, agreed, pc), truth);
    return false;
}
