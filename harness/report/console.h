/* Results as text on standard output. */
#pragma once

#include <jansson.h>

/* Architecture and profile against unwinder, then what was unexpected, then the totals. */
void print_matrix(const json_t *results);
/* Each cell with its mismatches, worst first. */
void print_cells(const json_t *results);
/* The versions of the tools, and where they aren't the baseline's. */
void print_tools(const json_t *results);
