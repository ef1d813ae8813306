/* Runs jobs side by side. */
#pragma once

#include "harness/results/results.h"
#include "harness/suite/job.h"

struct matrix_options {
    struct guest_tools tools;
    struct judge_options judge; /* its `jobs` is how many run at once */
    double timeout;
    /* job_record(), or another way to the same end. */
    char *(*record)(const struct job *job, const struct guest_tools *tools, double timeout,
                    const char *directory, GError **error);
    /* Sees each job's cells while its recording still exists. Several may run at once. */
    bool (*finish)(void *data, struct results *results, const char *recording, GError **error);
    void *finish_data;
    bool sparing; /* the in-process columns, which are slow, run only where a profile asks */
};

/*
 * Every struct job of a selection, or with `quick` those in the quick set. Profiles that are about
 * another architecture give none, and one that is replayed gives only those that it has.
 */
GArray *matrix_plan(const GPtrArray *arches, const GPtrArray *cases, const GPtrArray *profiles,
                    bool quick);
/*
 * Keeps shard `index` of `count`, from 1, and returns its description for the results. Jobs are
 * dealt out in turn, so that every shard gets a like share of each architecture and profile.
 */
struct shard matrix_shard(GArray *jobs, const GPtrArray *columns, unsigned index, unsigned count);
/* What set-up must provide for those that aren't skipped. */
GPtrArray *matrix_components(const GArray *jobs, const GPtrArray *columns);

/*
 * Adds cells to the results, in the order of the jobs. A job that goes wrong gives `error` cells.
 * Only broken tools, or a full disk, end the run; the remaining jobs are then errors too.
 */
bool matrix_run(const GArray *jobs, const struct matrix_options *options, struct results *results,
                GError **error);
