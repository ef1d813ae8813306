/* What changed between two results. */
#pragma once

#include "harness/results/results.h"

enum difference_kind {
    DIFFERENCE_BROKE,
    DIFFERENCE_CHANGED, /* one sort of mismatch has become another */
    DIFFERENCE_FIXED,
    DIFFERENCE_STATUS, /* the same mismatches, against another baseline */
    DIFFERENCE_REMOVED,
    DIFFERENCE_ADDED,
    DIFFERENCE_KIND_COUNT,
};

struct difference {
    const char *cell, *text; /* interned */
};

struct differences {
    uint64_t format, compared; /* how many cells both have */
    GPtrArray *lists[DIFFERENCE_KIND_COUNT];
};

struct differences results_differences(const struct results *old, const struct results *new);
bool differences_write(const struct differences *differences, const char *path, GError **error);
void differences_clear(struct differences *differences);
AUTO_CLEARED(differences, differences_clear)
