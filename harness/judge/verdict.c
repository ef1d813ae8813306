#include "harness/judge/verdict.h"

const char *const kind_names[] = {"truncated",   "missing-frame", "extra-frame",
                                  "wrong-frame", "crash",         "hang"};
const char *const blame_names[] = {"unwinder", "tables", "no-tables",
                                   "emulator", "method", "unknown"};
const char *const ending_names[] = {"clean", "error", "silent", "overrun"};

static bool same_pc(const struct replay *replay, size_t level, const struct walk *walk,
                    size_t walk_level)
{
    int pc = replay->snapshot.arch->pc;
    return level < replay_depth(replay) && walk_level < walk->depth &&
           replay_frame(replay, level)->registers[pc] == walk_register(walk, walk_level, pc);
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

static enum mismatch_kind kind_of(const struct replay *replay, const struct walk *walk,
                                  size_t level)
{
    if (walk->end == WALK_CRASH || walk->end == WALK_HANG)
        return walk->end == WALK_CRASH ? KIND_CRASH : KIND_HANG;
    if (level == walk->depth)
        return KIND_TRUNCATED;
    if (same_pc(replay, level + 1, walk, level))
        return KIND_MISSING_FRAME;
    return same_pc(replay, level, walk, level + 1) ? KIND_EXTRA_FRAME : KIND_WRONG_FRAME;
}

bool verdict_compare(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    size_t agreed = 0;
    while (same_pc(replay, agreed, walk, agreed))
        agreed++;
    verdict->agreed = agreed;
    verdict->ending = ending_of(replay, walk, agreed);
    if (agreed >= replay_judged_depth(replay) && walk->end < WALK_HANG)
        return true;
    verdict->kind = kind_of(replay, walk, agreed);
    return false;
}
