/* What `show`, `explain` and `export` share: the unwinders to use, and the snapshot in question. */
#pragma once

#include "harness/command/input.h"
#include "harness/explain/choice.h"

#define NO_SNAPSHOT INT64_MIN

struct inspection {
    struct input *input;
    struct judge_options options;
    GPtrArray *usable; /* NULL until inspection_set_up(), which makes them the options' columns */
    GPtrArray *voters; /* NULL unless it is set up, and its input has no truth */
};

/* It follows `guest_flags` and `judging_flags`. */
struct inspection *inspection_open(const struct invocation *invocation, char *const *operands,
                                   GError **error);
void inspection_free(struct inspection *inspection);
AUTO_FREED(inspection, inspection_free)

/* Unless unwinders were named, a recording makes do with those that can be had. */
bool inspection_set_up(struct inspection *inspection, GError **error);
/* Unless unwinders were named, only the DWARF ones count, as in `check`. */
bool inspection_choose(struct inspection *inspection, const struct wanted *wanted,
                       struct choice *choice, GError **error);
