/* The true chain, or a walk's, with the module and the function of each frame. */
#pragma once

#include "harness/recording/note.h"
#include "harness/worker/walks.h"

struct chain_frame {
    uint64_t pc;
    enum frame_kind kind;
    struct place place;
};

/* An array of struct chain_frame, innermost first: the walk's, or the true ones if it is NULL. */
GArray *callchain_of(const struct replay *replay, const struct walk *walk);

static inline const struct chain_frame *callchain_at(const GArray *callchain, size_t level)
{
    return level < callchain->len ? &g_array_index(callchain, struct chain_frame, level) : NULL;
}

/* The user chain that the kernel recorded, or else the pc alone. It borrows from its arguments. */
struct walk recorded_walk(const struct replay *replay, const struct note *note);
