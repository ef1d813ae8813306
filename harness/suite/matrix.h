/* Runs jobs side by side. */
#pragma once

#include "harness/suite/job.h"

struct matrix_options {
    struct job_tools tools;
    struct judge_options judge; /* its `jobs` is how many run at once */
    double timeout;
};

/* Every struct job of a selection, but for profiles that are about another architecture. */
GArray *matrix_plan(const GPtrArray *arches, const GPtrArray *cases, const GPtrArray *profiles);
/* What set-up must provide for those that aren't skipped. */
GPtrArray *matrix_components(const GArray *jobs, const GPtrArray *unwinders);

/*
 * Adds cells to the results, in the order of the jobs. A job that goes wrong gives `error` cells.
 * Only broken tools, or a full disk, end the run; the remaining jobs are then errors too.
 */
bool matrix_run(const GArray *jobs, const struct matrix_options *options, json_t *results,
                GError **error);
