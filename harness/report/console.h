/* Results, and the state of the cache, as text on standard output. */
#pragma once

#include "harness/results/differences.h"
#include "harness/toolchain/tools.h"

/* Architecture and profile against unwinder, then what was unexpected, then the totals. */
void print_matrix(const struct results *results);
/* Each cell with its mismatches, worst first. */
void print_cells(const struct results *results);
/* The versions of the tools, and where they aren't the baseline's. */
void print_tools(const struct results *results);
void print_differences(const struct differences *differences, const struct results *old,
                       const struct results *new);
/* Which components and host packages are there, and what the cache holds. */
void print_cache_status(struct tools *tools, const GPtrArray *components);
