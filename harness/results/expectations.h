/* Holds results against a directory of baselines, ARCH/PROFILE.txt, and rewrites it. */
#pragma once

#include "harness/results/baseline.h"
#include "harness/results/results.h"

struct expectations {
    char *directory;
    GHashTable *baselines; /* by path */
};

struct expectations *expectations_new(const char *directory);
void expectations_free(struct expectations *expectations);
AUTO_FREED(expectations, expectations_free)

/* A file that doesn't exist is an empty baseline. Returns NULL for one that is malformed. */
struct baseline *expectations_get(struct expectations *expectations, const char *arch,
                                  const char *profile, GError **error);

/*
 * Gives each judged cell its status. One that is unexpected gets `changes`, and results whose tools
 * aren't the baseline's get `baseline_tools`. Where the stack is cut, counts can't be compared, so
 * only a new entry that isn't inherent in the method fails.
 */
bool expectations_apply(struct expectations *expectations, struct results *results, GError **error);

/* Makes the baselines say what the results do. With `all_cases`, entries of other cases go. */
bool expectations_update(struct expectations *expectations, const struct results *results,
                         bool all_cases, GError **error);
