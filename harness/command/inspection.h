/* What `show`, `explain` and `export` share: the unwinders to use, and the snapshot in question. */
#pragma once

#include "harness/command/reuse.h"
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

/* The options that name a snapshot, or the fault to find one by. */
struct choice_flags {
    gint64 snapshot;
    struct wanted wanted;
};

extern struct choice_flags choice_flags;
extern const GOptionEntry choice_entries[];

bool check_choice_flags(GError **error);
/* The snapshot that is named, with no column; or else as inspection_choose(). */
bool inspection_follow_flags(struct inspection *inspection, struct choice *choice, GError **error);
/* Says that no fault is like the one that the flags ask for. */
bool fail_none_wanted(GError **error);
