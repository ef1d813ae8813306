/* What the files of the shadow stack offer each other. */
#pragma once

#include "harness/capture/rules.h"
#include "harness/capture/shadow_stack.h"

/* A switch of context restores its registers within this many instructions of its last jump. */
#define MAX_SWITCH_LENGTH 256
/* An exception lands within this many instructions of rewriting the first saved register. */
#define MAX_LANDING_LENGTH 8192

static inline bool was_just_rewritten(const struct shadow_stack *stack,
                                      const struct activation *activation)
{
    return activation->rewritten_at && stack->now - activation->rewritten_at <= MAX_LANDING_LENGTH;
}

/* audit.c */

/* Says whether the pending instruction can lead to this pc and sp with no signal. */
bool audit_could_follow(const struct shadow_stack *stack, uint64_t pc, uint64_t sp);
/* Checks the pending instruction, which has run. Returns false if its effect is unknown. */
bool audit_step(struct shadow_stack *stack, const struct frame *now);
/* The chain was sure until the pending instruction, and is unknown from here on. */
void audit_lose(struct shadow_stack *stack, const struct frame *now, enum unjudged reason);
/* No rule explains a landing: either it disproves the innermost frame, or it ends a loss. */
void audit_landing(struct shadow_stack *stack, const struct frame *now);
/* Amends the activation at this index, in the snapshots that have it and in those to come. */
void audit_amend(struct shadow_stack *stack, size_t index, struct amendment amendment);

/* preserved.c */

/* The running function has run the pending instruction. */
void preserved_step(struct shadow_stack *stack, const struct frame *now);
/* It switches context. */
void preserved_abandon(struct shadow_stack *stack);
/* Control has left it, and has these registers. */
void preserved_settle(struct shadow_stack *stack, const struct frame *now);

/* switch.c */

/* Drops the activations beyond this depth. */
void switch_pop(struct shadow_stack *stack, size_t depth, const struct frame *now);
/* The same, by a switch of context, and perhaps to a chain that was suspended or is new. */
void switch_context(struct shadow_stack *stack, struct chain *chain, size_t depth,
                    const struct frame *now);
/* A call is about to be made on a stack that the running function has just loaded. */
void switch_offer_callers(struct shadow_stack *stack);

/* landing.c */

/* Settles where a return, a computed jump or rt_sigreturn has led. */
void landing_settle(struct shadow_stack *stack, const struct frame *now);

/* signals.c */

/* Replaces `states[0]`'s successors with what each signal interrupted, and says how many came. */
#define MAX_SIGNALS_AT_ONCE 64
size_t signals_read(const struct shadow_stack *stack, struct frame *states);
void signals_push(struct shadow_stack *stack, const struct frame *interrupted,
                  const struct frame *handler);
