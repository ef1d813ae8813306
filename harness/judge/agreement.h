/* Turns a recording that has no truth into cells of a result. */
#pragma once

#include "harness/judge/cells.h"

/*
 * As cells_judge(), but a cell passes if its unwinder always agrees with the prevailing chain. The
 * `witnesses` are unwinders that only vote, and get no cell.
 */
bool cells_compare(json_t *results, const struct cell_name *name, struct reader *reader,
                   const struct judge_options *options, const GPtrArray *witnesses, GError **error);
