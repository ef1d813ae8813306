/* Times unwinders on one workload, in interleaved rounds. docs/benchmark.md has the method. */
#pragma once

#include "harness/bench/workload.h"
#include "harness/results/benchmark.h"

#define MAX_ROUNDS 1000

struct timing_options {
    const GPtrArray *columns;
    struct walk_options walk;
    int rounds;
};

struct benchmark benchmark_start(const struct timing_options *options);
/* Adds a result for each unwinder and each of its variants. One that crashes has a `reason`. */
bool time_unwinders(const struct workload *workload, const struct timing_options *options,
                    struct benchmark *benchmark, GError **error);
/* Walks every snapshot once, and leaves out those that an unwinder gets wrong. */
struct workload *where_all_are_exact(const struct workload *workload,
                                     const struct timing_options *options, GError **error);
