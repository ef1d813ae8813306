#include "harness/results/benchmark.h"

#define WHEN_TIMED REQUIRED, ONLY_IF(struct bench_result, timed)

static const struct field cold_fields[] = {
    {"ns_per_frame", REAL_AT(struct bench_result, cold.ns_per_frame), REQUIRED},
    {"lowest", REAL_AT(struct bench_result, cold.lowest), REQUIRED},
    {"highest", REAL_AT(struct bench_result, cold.highest), REQUIRED},
    {"walks_per_second", COUNT_AT(struct bench_result, cold.walks_per_second), REQUIRED},
    {"speedup", REAL_AT(struct bench_result, cold.speedup), UNLESS_ZERO},
    {0},
};

static const struct field result_fields[] = {
    {"arch", TEXT_AT(struct bench_result, arch), REQUIRED},
    {"workload", TEXT_AT(struct bench_result, workload), REQUIRED},
    {"unwinder", TEXT_AT(struct bench_result, unwinder), REQUIRED},
    {"snapshots", COUNT_AT(struct bench_result, snapshots), REQUIRED},
    {"reason", TEXT_AT(struct bench_result, reason)},
    {"exact", COUNT_AT(struct bench_result, exact), ONLY_IF(struct bench_result, judged)},
    {"ns_per_frame", REAL_AT(struct bench_result, warm.ns_per_frame), WHEN_TIMED},
    {"lowest", REAL_AT(struct bench_result, warm.lowest), WHEN_TIMED},
    {"highest", REAL_AT(struct bench_result, warm.highest), WHEN_TIMED},
    {"walks_per_second", COUNT_AT(struct bench_result, warm.walks_per_second), WHEN_TIMED},
    {"speedup", REAL_AT(struct bench_result, warm.speedup), UNLESS_ZERO},
    {"frames_per_walk", REAL_AT(struct bench_result, frames_per_walk), WHEN_TIMED},
    {"peak_bytes", COUNT_AT(struct bench_result, peak_bytes), WHEN_TIMED},
    {"cold", OBJECT_OF(cold_fields), WHEN_TIMED},
    {0},
};

static const struct field workload_fields[] = {
    {"arch", TEXT_AT(struct bench_workload, arch), REQUIRED},
    {"workload", TEXT_AT(struct bench_workload, name), REQUIRED},
    {"snapshots", COUNT_AT(struct bench_workload, snapshots), REQUIRED},
    {"frames", COUNT_AT(struct bench_workload, frames), REQUIRED},
    {"return_addresses", COUNT_AT(struct bench_workload, return_addresses), REQUIRED},
    {0},
};

const struct field benchmark_fields[] = {
    {"format", COUNT_AT(benchmark, format), REQUIRED},
    {"processor", TEXT_AT(benchmark, processor)},
    {"rounds", COUNT_AT(benchmark, rounds), REQUIRED},
    {"stack_size", COUNT_AT(benchmark, stack_size), REQUIRED},
    TOOLS_USED_FIELDS(benchmark),
    {"workloads", LIST_AT(benchmark, workloads, struct bench_workload, workload_fields), REQUIRED,
     .noun = "workload"},
    {"results", LIST_AT(benchmark, results, struct bench_result, result_fields), REQUIRED,
     .noun = "result"},
    {0},
};

bool benchmark_check(const struct benchmark *benchmark, GError **error)
{
    FOR_EACH (const struct bench_result, result, benchmark->results)
        if (result->timed ? result->reason || !(result->warm.ns_per_frame > 0) : !result->reason)
            return fail(error, STATUS_BAD_INPUT,
                        "%s needs either a positive \"ns_per_frame\" or a \"reason\"",
                        bench_result_name(result));
    return true;
}

void benchmark_clear(struct benchmark *benchmark)
{
    fields_clear(benchmark, benchmark_fields);
}
