/*
 * A baseline of format 1 has the causes that the first release gave, and some of those have since
 * been corrected. The same wrong walks under a corrected name are no change.
 */
#pragma once

#include "harness/results/cell.h"

/* Removes those of the cell's `changes` that a correction accounts for. */
void drop_corrections(struct cell *cell);
