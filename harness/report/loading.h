/* Reads results back, and refuses what stepwind would not have written. */
#pragma once

#include "harness/results/benchmark.h"
#include "harness/results/results.h"

/* Returns results, which have `cells`, or a benchmark, which has `results`. */
json_t *results_load(const char *path, GError **error);
/* The benchmark that they are, or that was merged into them, or NULL. */
json_t *results_bench(const json_t *results);
bool results_benchmark(const json_t *results, struct benchmark *bench, const char *path,
                       GError **error);
/* A cell's name: ARCH/CASE/PROFILE/UNWINDER. */
char *cell_title(const json_t *cell);
