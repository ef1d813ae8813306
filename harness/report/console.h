/* Results, and the state of the cache, as text on standard output. */
#pragma once

#include "harness/results/differences.h"
#include "harness/toolchain/tools.h"

#define REUSE_WARNING                                                                           \
    "Walks were reused, so a fault that needs a warm cache may be missed: --whole-walks looks " \
    "for those."

/* What was unexpected, the tools and the totals, and then the two below. */
void print_matrix(const struct results *results);
/* One table of unwinder against architecture, with its notes. */
void print_headline(const struct results *results);
/* What is most worth looking at, and the commands that show it. */
void print_next_steps(const GPtrArray *cells);
/* Each cell with its mismatches, worst first. */
void print_cells(const struct results *results);
/* The stack that walks need, and whether any were reused. */
void print_check_notes(const struct results *results);
/* The versions of the tools, and where they aren't the baseline's. */
void print_tools(const struct results *results);
void print_differences(const struct differences *differences, const struct results *old,
                       const struct results *new);
/* Which components and host packages are there, and what the cache holds. */
void print_cache_status(struct tools *tools, const GPtrArray *components);
