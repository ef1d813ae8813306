/* Which snapshot deserves attention when the user names none. */
#pragma once

#include "harness/judge/judge.h"

/* The culprits to choose among. NULL allows any. */
struct wanted {
    char *function, *cause, *kind;
};

static inline bool narrows(const struct wanted *wanted)
{
    return wanted->function || wanted->cause || wanted->kind;
}

struct choice {
    bool found;
    uint64_t snapshot;
    const struct column *column; /* NULL unless a mismatch was found */
    uint64_t alike, judged;      /* snapshots with this culprit and cause, and in all */
    struct mismatch_key key;
    uint64_t passed_over; /* flaws that fail no cell alone, and so weren't chosen */
    uint64_t elsewhere;   /* likewise, those in code that doesn't set the status */
};

/*
 * With truth, the first mismatch of the worst wanted culprit of any of the unwinders; or else of
 * the worst flaw; or else the first snapshot whose truth is lost. Without,
 * `voters` isn't NULL, and disagreements stand for mismatches. Damage to the recording is a
 * failure only if nothing was found before it.
 */
bool choose_snapshot(struct choice *choice, const char *recording, const struct wanted *wanted,
                     const struct judge_options *options, const GPtrArray *voters, GError **error);
