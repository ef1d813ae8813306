/* Tells a fault that comes from an unwinder's caches from one that a cold walk has too. */
#pragma once

#include "harness/judge/tally.h"

/* Says that a cold walk could show something about this fault. */
bool may_be_stale(const struct verdict *fault, const struct walk *walk);
/* The same for all faults that one cold walk can speak for. */
void *sort_of_miss(const struct miss *miss);
/*
 * Says that a fault is gone from the cold walk of its snapshot, which has these struct verdicts.
 * It is gone if that walk gets further, even if something else then stops it.
 */
bool is_cured(const struct miss *miss, const GArray *cold_faults, const struct replay *replay);
