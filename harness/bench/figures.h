/* A benchmark's results, shown and compared. */
#pragma once

#include "harness/results/results.h"

/* Markdown, aligned so that it reads in a terminal too: a table for each workload. */
void bench_print(GString *out, const json_t *bench);
/* Such as "libdw on arm64, real". */
char *bench_result_name(const json_t *result);

/*
 * Describes each result that is worse than the old one of the same name, and counts those that have
 * one. A time is worse if its fastest round is `tolerance` percent above the old one's slowest.
 */
GPtrArray *bench_regressions(const json_t *old, const json_t *new, double tolerance,
                             unsigned *compared);

static inline json_t *bench_results(const json_t *bench)
{
    return json_object_get(bench, "results");
}

static inline double real_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}
