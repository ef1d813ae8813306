/* Frame pointers against DWARF: how each walk goes wrong, and what each costs. */
#pragma once

#include "harness/results/cell.h"

#define FRAME_POINTER_PROFILE "fp"
#define WALK_OUTCOMES 5

struct compared_walks {
    const char *arch, *unwinder;
    uint64_t snapshots;
    /* Exact; a missing frame; an extra frame; truncated; otherwise wrong. */
    uint64_t outcomes[WALK_OUTCOMES];
};

/* In percent: of the sum over the cases, and of the median case. */
struct growth {
    unsigned cases;
    double sum, median;
};

struct pointer_cost {
    const char *arch;
    const char *against; /* the profile without frame pointers, or NULL if none was run */
    struct growth instructions, code;
    /* How far above sp libdw reads, in the cases that tell, and how many fit in perf's copy. */
    uint64_t stack_cases, stack_median, stack_most, stack_fitting;
};

struct pointer_comparison {
    GPtrArray *walks, *costs;
};

struct pointer_comparison compare_frame_pointers(const GPtrArray *cells);
void pointer_comparison_clear(struct pointer_comparison *comparison);
AUTO_CLEARED(pointer_comparison, pointer_comparison_clear)
