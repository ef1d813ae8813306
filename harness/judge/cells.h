/* Turns a recording into cells of a result. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/results/results.h"

/* In each of these, `name` is a cell that has only its architecture, case, profile, source and
 * `since`. */

/*
 * Adds a cell for each unwinder, as `pass` or `fail`, and the versions of the tools. If it fails,
 * or if the truth is lost or a part of the window is missing, the cells are `error`, and count what
 * could be judged. A column that set-up can't have for the architecture is `skip`.
 */
bool cells_judge(struct results *results, const struct cell *name, struct reader *reader,
                 const struct judge_options *options, GError **error);
/* The same with no truth: a cell passes if its unwinder always agrees with the prevailing chain. */
bool cells_compare(struct results *results, const struct cell *name, struct reader *reader,
                   const struct judge_options *options, const GPtrArray *voters, GError **error);
/* Adds a `skip` or `error` cell for each unwinder. */
void cells_add_unjudged(struct results *results, const struct cell *name, const GPtrArray *columns,
                        enum cell_status status, const char *reason);
