/* The true callchain of one context: a thread's first stack, or a coroutine. */
#pragma once

#include "unwind/frame.h"

#include <glib.h>

#define MAX_SLOTS 24
/* Snapshots hold this much above the first sp of a stack. */
#define STACK_SLACK 256

/* A word of the stack that holds one of a caller's registers. */
struct slot {
    uint64_t address, value;
};

/* A function that is running, or waiting for its callee. */
struct activation {
    struct frame caller;
    uint64_t signal_sp; /* where the signal frame is, if the caller was interrupted */
    uint64_t saved;     /* the registers that have a slot */
    /* When a slot was first changed, as an exception's landing or a signal handler may; or 0. */
    uint64_t rewritten_at;
    unsigned slot_count;
    struct slot slots[MAX_SLOTS];
};

/* One of the stacks that a chain crosses. */
struct stack {
    uint64_t top;
    uint64_t sp;  /* the last that it had */
    size_t depth; /* how many activations were made before it was entered */
};

struct chain {
    struct activation *activations; /* outermost first */
    size_t depth, capacity;
    GArray *stacks;      /* struct stack; the last is the current one */
    size_t unchanged;    /* the least depth since the chain was last recorded */
    bool stacks_changed; /* since they were last recorded */
    size_t window_depth; /* its depth in the window's function, or 0 outside it */
    bool whole;          /* it was followed from the start of its stack */
};

struct chain *chain_new(uint64_t sp, uint64_t top, bool whole);
void chain_free(void *chain);

struct activation *chain_push(struct chain *chain, const struct frame *caller);
/* Returns when a slot of a dropped activation was first rewritten, or 0. */
uint64_t chain_truncate(struct chain *chain, size_t depth);

/* Moves to a new sp, which was either computed from the old one or `assigned`. */
void chain_follow_sp(struct chain *chain, uint64_t sp, bool assigned);
void chain_enter_stack(struct chain *chain, uint64_t sp, uint64_t top);

/* Finds the depth at which this sp could be current, and how far sp is above the next frame. */
bool chain_find_sp(const struct chain *chain, int sp_index, uint64_t sp, size_t *depth,
                   uint64_t *distance);

void activation_add_slot(struct activation *activation, uint64_t address, uint64_t value);
/* Takes note of a change to the current stack. Returns true if it rewrote a slot. */
bool chain_note_write(struct chain *chain, const struct arch *arch, uint64_t address,
                      const uint8_t *bytes, size_t size, uint64_t now);

static inline struct activation *chain_top(const struct chain *chain)
{
    return chain->depth ? &chain->activations[chain->depth - 1] : NULL;
}

static inline struct stack *chain_stack(const struct chain *chain)
{
    return &g_array_index(chain->stacks, struct stack, chain->stacks->len - 1);
}
