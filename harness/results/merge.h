/* Joins the results of shards, of separate runs and of benchmarks. */
#pragma once

#include "harness/results/results.h"

/*
 * Returns results whose cells are in the order of one whole run, with any benchmark as `bench`.
 * Fails unless every shard is there once, all are of one selection, and no cell comes twice.
 */
json_t *results_merge(char *const *paths, GError **error);
