/* What `explain` and `export` share: the unwinders to use, and the snapshot that they are about. */
#pragma once

#include "harness/command/input.h"
#include "harness/explain/choice.h"

#define NO_SNAPSHOT INT64_MIN

struct subject {
    struct input *input;
    struct judge_options options;
    GPtrArray *usable; /* NULL until subject_set_up(), which makes them the options' columns */
    GPtrArray *voters; /* NULL unless it is set up, and its input has no truth */
};

/* It follows `guest_flags` and `judging_flags`. */
struct subject *subject_open(const struct invocation *invocation, char *const *operands,
                             GError **error);
void subject_free(struct subject *subject);
typedef struct subject subject;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(subject, subject_free)

/* Unless unwinders were named, a recording makes do with those that can be had. */
bool subject_set_up(struct subject *subject, GError **error);
/* Unless unwinders were named, only the DWARF ones count, as in `check`. */
bool subject_choose(struct subject *subject, const struct wanted *wanted, struct choice *choice,
                    GError **error);
