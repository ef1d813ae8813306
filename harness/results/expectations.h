/* Holds results against a directory of baselines, ARCH/PROFILE.txt, and rewrites it. */
#pragma once

#include "harness/results/baseline.h"
#include "harness/results/results.h"

struct expectations {
    char *directory;
    GHashTable *baselines;  /* by path */
    uint64_t oldest_format; /* or 0 until that is needed */
    bool allow_fixes;       /* only a change for the worse is unexpected */
};

struct expectations *expectations_new(const char *directory);
void expectations_free(struct expectations *expectations);
AUTO_FREED(expectations, expectations_free)

char *baseline_path(const struct expectations *expectations, const char *arch, const char *profile);
/*
 * A file that doesn't exist is an empty baseline, in the oldest format that the directory has.
 * Returns NULL for one that is malformed.
 */
struct baseline *expectations_get(struct expectations *expectations, const char *arch,
                                  const char *profile, GError **error);

/*
 * Gives each judged cell its status. One that is unexpected gets `changes`, and results whose tools
 * aren't the baseline's get `baseline_tools`. Where the stack is cut, counts can't be compared, so
 * only a new entry that isn't inherent in the method fails.
 */
bool expectations_apply(struct expectations *expectations, struct results *results, GError **error);

/* How much of the suite a run covers, in each of its profiles. */
enum coverage {
    COVERS_CHOSEN_CASES,
    COVERS_QUICK_SET,
    COVERS_ALL_CASES, /* so entries of other cases go */
};

/*
 * Makes the baselines say what the results do. One of an older format takes the current format,
 * which pins more, only if cases weren't chosen and every cell that it has was run again.
 * Comments are kept, and runs may update one directory side by side.
 */
bool expectations_update(struct expectations *expectations, const struct results *results,
                         enum coverage coverage, GError **error);
