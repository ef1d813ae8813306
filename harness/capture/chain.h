/* The true callchain of one context: a thread's first stack, or a coroutine. */
#pragma once

#include "harness/recording/amendment.h"
#include "unwind/frame.h"

#include <glib.h>

#define MAX_SLOTS 24
/* Snapshots hold this much above the first sp of a stack. */
#define STACK_SLACK 256

/* A word of the stack that holds one of a caller's registers. */
struct slot {
    uint64_t address, value;
};

/* How sp got its value, from the most ordinary way to the least. */
enum sp_origin {
    SP_ADJUSTED, /* by adding a constant */
    SP_COMPUTED, /* by adding a register, as for a large frame or an exception's landing */
    SP_RESTORED, /* from the frame pointer or the stack itself, as in an epilogue */
    SP_REPLACED, /* from any other register */
    SP_LOADED,   /* from memory off the stack, directly or not */
};

/* What the instructions since the last call, return or jump did toward a switch of context. */
struct approach {
    uint64_t since;    /* when the first did, or 0 */
    uint64_t restored; /* the callee-saved and link registers that they loaded */
    uint64_t loaded;   /* the registers whose values came from memory off the stack */
    uint32_t paused;   /* for how many instructions signal handlers ran in between */
    uint8_t sp_origin; /* enum sp_origin: of the last change that was no mere adjustment */
    bool sp_computed_last, sp_unmoved; /* of the very last change */
};

/* A function that is running, or waiting for its callee. */
struct activation {
    struct frame caller;
    struct amendment amendment; /* its id is 0 until it is recorded */
    bool shared;                /* more than one thread has recorded it */
    bool tentative;             /* the call may only have read the pc */
    int8_t link;                /* the register in which the call left its return address */
    uint8_t slot_count;
    /* The depth of the innermost gap, out from here, or 0. A gap stands for unknown frames. */
    uint32_t gap;
    uint64_t signal_sp;           /* where the signal frame is, if the caller was interrupted */
    struct approach approach;     /* the caller's, in that case */
    uint64_t saved;               /* the registers that have a slot */
    uint64_t copied, overwritten; /* the registers that it has stored or copied, and has written */
    /* When a slot was first changed, as an exception's landing or a signal handler may; or 0. */
    uint64_t rewritten_at;
    struct slot slots[MAX_SLOTS];
    int8_t slot_registers[MAX_SLOTS];
};

/* One of the stacks that a chain crosses. */
struct stack {
    uint64_t top;
    uint64_t sp;  /* the last that it had */
    size_t depth; /* how many activations were made before it was entered */
    bool loaded;  /* it was entered by loading sp */
};

struct chain {
    struct activation *activations; /* outermost first */
    size_t depth, capacity;
    GArray *stacks;      /* struct stack; the last is the current one */
    size_t unchanged;    /* the least depth since the chain was last recorded */
    bool stacks_changed; /* since they were last recorded */
    size_t window_depth; /* its depth in the window's function, or 0 outside it */
    bool whole;          /* it was followed from the start of its stack */
    /* If not 0, a copy of this many activations is among the suspended chains, with this ticket. */
    size_t copied_depth;
    uint64_t copy_ticket;
    uint64_t ticket; /* its own, while it is suspended */
};

struct chain *chain_new(uint64_t sp, uint64_t top, bool whole);
/* Copies the chain as it was before it entered its current stack. */
struct chain *chain_copy_outer(const struct chain *chain);
void chain_free(void *chain);

struct activation *chain_push(struct chain *chain, const struct frame *caller);
void chain_truncate(struct chain *chain, size_t depth);
/* From now on, the activation at this index is recorded as another frame, with a new id. */
struct activation *chain_renew(struct chain *chain, size_t index);

void chain_follow_sp(struct chain *chain, uint64_t sp, enum sp_origin origin);
void chain_enter_stack(struct chain *chain, uint64_t sp, uint64_t top);

/* Finds the depth at which this sp could be current, and how far sp is above the next frame. */
bool chain_find_sp(const struct chain *chain, int sp_index, uint64_t sp, size_t *depth,
                   uint64_t *distance);

void activation_add_slot(struct activation *activation, int index, uint64_t address,
                         uint64_t value);
/*
 * Takes note of a word written to the current stack. If that changed a slot, returns its activation
 * and sets `index` to the slot's register.
 */
struct activation *chain_note_write(struct chain *chain, const struct arch *arch, uint64_t address,
                                    uint64_t value, int *index);

static inline struct activation *chain_top(const struct chain *chain)
{
    return chain->depth ? &chain->activations[chain->depth - 1] : NULL;
}

static inline struct stack *chain_stack(const struct chain *chain)
{
    return &g_array_index(chain->stacks, struct stack, chain->stacks->len - 1);
}

/* Says that the running function has moved sp to another stack than the one it was called on. */
static inline bool chain_is_crossing(const struct chain *chain)
{
    return chain->stacks->len > 1 && chain_stack(chain)->depth == chain->depth;
}

/* The depth of the innermost gap among the frames that are judged, or 0. */
static inline size_t chain_gap(const struct chain *chain)
{
    size_t gap = chain->depth ? chain_top(chain)->gap : 0;
    return gap >= chain->window_depth ? gap : 0;
}

static inline bool activation_resumes_at(const struct activation *activation,
                                         const struct arch *arch, uint64_t pc, uint64_t sp)
{
    return activation->caller.registers[arch->pc] == pc &&
           activation->caller.registers[arch->sp] == sp &&
           !(activation->amendment.flags & NOT_A_FRAME);
}
