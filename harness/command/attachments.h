/* What `run` takes from a job's recording before that is removed. */
#pragma once

#include "harness/judge/judge.h"

/* Saves the mismatch's first snapshot in the directory, and names the file in the cell. */
bool attach_reproducer(struct cell *cell, const struct mismatch *mismatch, const char *recording,
                       const struct judge_options *options, const char *directory, GError **error);
/* Gives the mismatch an `excerpt`: what `explain` prints about its first snapshot. */
bool attach_excerpt(const struct cell *cell, struct mismatch *mismatch, const char *recording,
                    const struct judge_options *options, GError **error);
/*
 * What `explain` prints for one unwinder, without the advice: that names the recording, which won't
 * last. Jobs may call it side by side.
 */
char *make_excerpt(const char *recording, const struct column *column, uint64_t snapshot,
                   const struct walk_options *options, GError **error);
