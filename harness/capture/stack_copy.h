/* Chains whose stack the guest has copied. */
#pragma once

#include "harness/capture/chain.h"
#include "harness/capture/guest.h"

/* How well the guest's memory holds the slots of a chain. */
struct fit {
    bool possible;   /* every return address that is judged is in place */
    bool whole;      /* so are those beyond the window */
    unsigned proofs; /* how many return addresses were found */
    unsigned misses; /* how many other slots, and unsaved return addresses, were not */
};

/* Looks, `distance` bytes further on, for the slots of the activations below this depth. */
struct fit chain_fit(const struct chain *chain, const struct guest *guest, size_t depth,
                     uint64_t distance, const struct frame *now);
/* Moves the stack that the innermost activation was made on, so that it resumes as `now`. */
void chain_move(struct chain *chain, const struct guest *guest, const struct frame *now);
