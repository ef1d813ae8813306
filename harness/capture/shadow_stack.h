/*
 * Derives the truth from execution: from each instruction, and the registers before and after it.
 * It reads no unwind tables. docs/method.md gives the rules.
 */
#pragma once

#include "harness/capture/coroutines.h"
#include "harness/capture/guest.h"

struct shadow_stack {
    const struct guest *guest;
    struct coroutines *coroutines;
    const GArray *modules; /* for the bounds of functions */
    struct chain *chain;
    /* The owner keeps this at one more than the number of snapshots taken. */
    uint64_t now;

    /* For the owner to act on and reset. */
    uint64_t unjudged_since; /* a switch of context has ended that began then; or 0 */

    struct instruction pending; /* the one that was about to run; its size is 0 at first */
    uint64_t sp;                /* before it */
    bool in_sigreturn;
    struct frame sigreturn_target;
    /* Since the last call, return or jump. */
    uint64_t restoring_since, restored;
    bool sp_assigned;
    uint64_t unassigned_sp; /* what sp was before that */
    uint64_t last_rewrite;
    GHashTable *return_sites;
};

/* A thread that was `joined` in a function's first instruction has only that caller known. */
void shadow_stack_init(struct shadow_stack *stack, const struct guest *guest,
                       struct coroutines *coroutines, const GArray *modules,
                       const struct frame *first, bool joined);
void shadow_stack_clear(struct shadow_stack *stack);

/* Says whether a signal has come since the pending instruction, given the pc, sp and link. */
bool shadow_stack_interrupted(const struct shadow_stack *stack, const struct frame *now);
/* Applies the pending instruction, and any signal since. */
void shadow_stack_advance(struct shadow_stack *stack, const struct frame *now, bool interrupted);
/* Makes the instruction that is about to run the pending one. */
void shadow_stack_expect(struct shadow_stack *stack, const struct instruction *next,
                         const struct frame *now);
void shadow_stack_note_write(struct shadow_stack *stack, uint64_t address, const uint8_t *bytes,
                             size_t size);
/* Says that the snapshots so far can no longer turn out to be part of a switch of context. */
bool shadow_stack_settled(const struct shadow_stack *stack);

/* Settles where a return or a computed jump has led. */
void shadow_stack_land(struct shadow_stack *stack, const struct frame *now);
/* Drops activations that are left in the ordinary way, or by a switch of context. */
void shadow_stack_unwind(struct shadow_stack *stack, size_t depth, bool switched);
