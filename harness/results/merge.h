/* Joins the results of shards, of separate runs and of benchmarks. */
#pragma once

#include "harness/results/results.h"

/*
 * Returns the cells of all the files, with any benchmark as `bench`.
 * Fails unless every shard is there once, all are of one selection, and no cell comes twice.
 */
struct results *results_merge(char *const *paths, GError **error);
