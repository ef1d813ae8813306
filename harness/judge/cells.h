/* Turns a recording into cells of a result. */
#pragma once

#include "harness/judge/judge.h"

struct cell_name {
    const struct arch *arch;
    const char *test_case, *profile;
    const char *source; /* live or replay */
};

/*
 * Adds a cell for each unwinder, as `pass` or `fail`, and the versions of the tools. If it fails,
 * the cells are `error`, and count what could be judged.
 */
bool cells_judge(json_t *results, const struct cell_name *name, struct reader *reader,
                 const struct judge_options *options, GError **error);
/* Adds a `skip` or `error` cell for each unwinder. */
void cells_add_unjudged(json_t *results, const struct cell_name *name, const GPtrArray *columns,
                        const char *status, const char *reason);
