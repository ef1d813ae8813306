/*
 * A baseline of format 1 has the causes that the first release gave, and some of those have since
 * been corrected. The same wrong walks under a corrected name are no change.
 */
#pragma once

#include "harness/results/baseline.h"

/* Removes those of the cell's `changes` that a correction accounts for. */
void drop_corrections(struct cell *cell);
/*
 * For a column that has been improved since the baseline's format. Drops the rises that are
 * inherent in its method, unless more instructions are wrong than the baseline's entries add up to.
 */
void drop_moved_misses(struct cell *cell, const struct baseline *baseline);
