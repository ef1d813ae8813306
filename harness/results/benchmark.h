/* What a benchmark found. docs/benchmark.md says what each figure means. Strings are interned. */
#pragma once

#include "harness/results/tools_used.h"

struct bench_times {
    double ns_per_frame, lowest, highest; /* the median and the range of the rounds */
    uint64_t walks_per_second;
    double speedup; /* over libdw, or 0 if that wasn't timed */
};

struct bench_result {
    const char *arch, *workload, *unwinder;
    const char *reason; /* why it wasn't timed, or NULL */
    bool timed, judged; /* whether it has figures, and whether `exact` is among them */
    uint64_t snapshots, exact, peak_bytes;
    double frames_per_walk;
    struct bench_times warm, cold;
};

struct bench_workload {
    const char *arch, *name;
    uint64_t snapshots;
    uint64_t frames, return_addresses; /* of the true chains; the second counts distinct ones */
};

struct benchmark {
    uint64_t format, rounds, stack_size;
    const char *processor; /* or NULL */
    struct tools_used tools;
    GPtrArray *workloads, *results;
};

/* Its JSON form. Call benchmark_check() on what was read by this table. */
extern const struct field benchmark_fields[];
bool benchmark_check(const struct benchmark *benchmark, GError **error);
void benchmark_clear(struct benchmark *benchmark);
AUTO_CLEARED(benchmark, benchmark_clear)

/* Such as "libdw on arm64, real". Interned. */
const char *bench_result_name(const struct bench_result *result);

/* A result that is worse than the old one of the same name. */
struct regression {
    enum {
        REGRESSION_UNTIMED,
        REGRESSION_EXACTNESS,
        REGRESSION_WARM,
        REGRESSION_COLD
    } kind;
    const struct bench_result *result;
    double before, now; /* shares of exact walks, or nanoseconds a frame */
};

/*
 * Adds each struct regression, and returns how many results have an old one. A time is worse if its
 * fastest round is `tolerance` percent above the old one's slowest.
 */
unsigned benchmark_compare(const struct benchmark *old, const struct benchmark *new,
                           double tolerance, GPtrArray *regressions);

/* The median of some numbers, which it sorts. */
double median(double *numbers, size_t count);
