/* Counts how far unwinders agree on a recording that has no truth. */
#pragma once

#include "harness/judge/judge.h"

struct comparison {
    struct judge_options voting; /* its unwinders are those asked for, and then the voters */
    GPtrArray *tallies;          /* for those asked for; `exact` counts agreement */
    uint64_t compared, unjudged;
    uint64_t first;     /* the first snapshot that was compared */
    GPtrArray *missing; /* struct named_count: how many snapshots each missing binary cut short */
    /* How many snapshots have the kernel's own chain, and how many of those each unwinder gave. */
    uint64_t recorded_chains, *as_recorded;
};

/* The `voters` are unwinders that only vote. */
struct comparison *comparison_new(const struct judge_options *options, const GPtrArray *voters);
void comparison_free(struct comparison *comparison);
AUTO_FREED(comparison, comparison_free)

/* If it fails, as on a damaged recording, the counts are of what came before. */
bool comparison_run(struct comparison *comparison, struct reader *reader, GError **error);
