/* How far each true chain extends, in bytes of stack and in frames. No unwinder has a say. */
#pragma once

#include "harness/recording/format.h"
#include "harness/results/stack_needs.h"

struct extents {
    GHashTable *bytes, *frames; /* how many snapshots have each amount */
    uint64_t on_other_stacks;
};

void extents_init(struct extents *extents);
void extents_clear(struct extents *extents);
AUTO_CLEARED(extents, extents_clear)

/* Counts the batch's judged snapshots, up to any damage. */
void extents_add(struct extents *extents, const struct arch *arch, const struct batch *batch);
/* NULL if there were none. */
struct stack_needs *extents_describe(const struct extents *extents);
