/* Results by the names that people read, where their keys have only symbols. */
#pragma once

#include "harness/results/cell.h"

/*
 * Copies of some mismatches or flaws, with each one that has `parts` divided into those. The worst
 * come first, and flaws last. The array owns them.
 */
GPtrArray *by_function(const GPtrArray *mismatches);

/*
 * The names that a mismatch's symbol hides, as in "f(int)" or "rg+0x10, rg+0x80 and 2 more"; or
 * NULL. A function that has the same count in `other`, which may be NULL, is left out.
 */
const char *hidden_names(const struct mismatch *mismatch, const struct mismatch *other);

/* For results that were written without names. */
void cell_add_names(struct cell *cell);
