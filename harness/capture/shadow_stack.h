/*
 * Derives the truth from execution: from each instruction, and the registers before and after it.
 * It reads no unwind tables. docs/method.md gives the rules.
 */
#pragma once

#include "harness/capture/coroutines.h"

/* An amendment to a frame that has been recorded. */
struct late_amendment {
    struct amendment amendment;
    bool shared; /* by more than one thread */
};

struct shadow_stack {
    const struct guest *guest;
    struct coroutines *coroutines;
    const GArray *modules; /* for the bounds of functions */
    struct chain *chain;
    uint64_t now; /* the number of the pending instruction, from 1 */

    /* For the owner to act on and reset. */
    uint64_t switch_length; /* a switch of context has ended that took this many instructions */
    GArray *amendments;     /* struct late_amendment */

    struct instruction pending; /* the one that was about to run; its size is 0 at first */
    uint64_t sp, link;          /* before it */
    bool in_sigreturn;
    struct frame sigreturn_target;
    struct approach approach;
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
/* A word of the stack has changed. */
void shadow_stack_note_write(struct shadow_stack *stack, uint64_t address, uint64_t value);
/* Says that the snapshots so far can no longer turn out to be part of a switch of context. */
bool shadow_stack_settled(const struct shadow_stack *stack);
/* The thread stops here, so a switch of context that has begun will not be seen to end. */
void shadow_stack_end(struct shadow_stack *stack);
/* Makes the amendments that are due because another thread has resumed part of the chain. */
void shadow_stack_review(struct shadow_stack *stack);
