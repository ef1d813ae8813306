/* What `run` does with a job's cells: gives them their status, and the means to look into them. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/results/expectations.h"

struct finishing {
    struct expectations *expectations; /* with every baseline loaded already */
    const struct judge_options *judge;
    const char *flags;          /* what a printed `run` needs beside the cell's name */
    const char *keep_directory; /* for reproducers of unexpected results, or NULL */
    bool random, excerpts;
    bool updating; /* the baselines, so that nothing is unexpected */
    GMutex lock;
    GHashTable *excerpted; /* the sorts of mismatch that have one */
};

/* The data is a struct finishing. */
bool finish_job(void *data, struct results *results, const char *recording, GError **error);
/* Adds `reproduce` and `inspect` to each unexpected cell, and `arguments` where needed. */
void add_commands_to_cells(const struct finishing *finishing, struct results *results);

/* Saves the mismatch's first snapshot in the directory, and names the file in the cell. */
bool attach_reproducer(struct cell *cell, const struct mismatch *mismatch, const char *recording,
                       const struct judge_options *options, const char *directory, GError **error);
/* Gives the mismatch an `excerpt`: what `explain` prints about its first snapshot. */
bool attach_excerpt(const struct cell *cell, struct mismatch *mismatch, const char *recording,
                    const struct judge_options *options, GError **error);
