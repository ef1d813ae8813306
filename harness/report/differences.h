/* What changed between two results. */
#pragma once

#include "harness/results/results.h"

/*
 * Returns lists under `broke`, `changed`, `fixed`, `status`, `removed` and `added`, of objects with
 * a `cell` and a `text`, and under `compared` the number of cells that both have.
 */
json_t *results_differences(const json_t *old, const json_t *new);
