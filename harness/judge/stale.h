/*
 * Tells a fault that comes from an unwinder's caches from any other.
 *
 * That a cold walk differs isn't enough: it may fail sooner, or the unwinder may not repeat itself.
 * So there must have been earlier walks, the cold walk must get further, and the fault must come
 * back when the earlier walks are made again.
 */
#pragma once

#include "harness/judge/tally.h"

/* Says that a cold walk could show something about this fault. */
bool may_be_stale(const struct verdict *fault, const struct replay *replay,
                  const struct walk *walk);
/* The same for all faults that one cold walk can speak for. */
void *sort_of_miss(const struct miss *miss);
/* Says that another walk of the fault's snapshot, which has these struct verdicts, has it too. */
bool recurs(const struct miss *miss, const GArray *faults, const struct replay *replay);
/* Says that such a walk gets past the fault, even if something else then stops it. */
bool is_cured(const struct miss *miss, const GArray *faults, const struct replay *replay);
