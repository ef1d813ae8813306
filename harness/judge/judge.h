/* Judges a recording with several unwinders. */
#pragma once

#include "harness/judge/extents.h"
#include "harness/judge/tally.h"
#include "harness/recording/reader.h"

struct judge_options {
    const GPtrArray *columns;
    struct walk_options walk;
    int jobs;
    bool show_progress;
    /* It is a user's program, so only some of its code may set the status: see modules.h. */
    bool narrows_status;
    char *const *modules;
    struct extents *extents; /* to be given what is judged, or NULL */
};

/*
 * Fills one tally for each unwinder. If it fails, as on a damaged recording, they hold what came
 * before. After Ctrl-C they hold the batches that every unwinder had finished.
 */
bool judge_recording(struct reader *reader, const struct judge_options *options,
                     struct tally *const *tallies, GError **error);
