/* Times unwinders on one workload, in turns. docs/benchmark.md has the method. */
#pragma once

#include "harness/bench/workload.h"

#define REFERENCE_UNWINDER "libdw"

struct race_options {
    const GPtrArray *columns;
    struct walk_options walk;
    int rounds;
};

json_t *bench_new(const struct race_options *options);
/* Adds a result for each unwinder and each of its variants. One that crashes has a `reason`. */
bool race(const struct workload *workload, const struct race_options *options, json_t *bench,
          GError **error);
/* Walks every snapshot once, and leaves out those that an unwinder gets wrong. */
struct workload *where_all_are_exact(const struct workload *workload,
                                     const struct race_options *options, GError **error);

/* The median of some numbers, which it sorts. */
double median(GArray *numbers);
