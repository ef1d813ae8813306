/* The `explain` command that is printed beside a cell. */
#pragma once

#include "harness/results/cell.h"

/*
 * The fault to start with. Against a baseline that is the first change that has one, so a cell in
 * which faults have only gone has none. Otherwise it is the worst. A cell with a loss has none.
 */
struct mismatch *example_of(const struct cell *cell);
/* All that `explain` needs for a cell but the choice of a snapshot. It is interned. */
const char *explain_arguments(const struct cell *cell, const char *words, const char *guest_words);
/*
 * The command that shows the cell's first loss or its example, or NULL if it has neither. `words`
 * give the input, which is `repeatable` if its snapshots will have the same numbers again.
 */
const char *inspect_command(const struct cell *cell, const char *words, const char *guest_words,
                            bool repeatable);
