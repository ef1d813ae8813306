/*
 * Leaves frames and chains.
 *
 * A scheduler needn't save a coroutine by a jump. Go's loads the sp of its own stack and makes a
 * call that never returns, and meanwhile any thread may resume the frames that led to the call.
 * Yet the same instructions also make a call on another stack that does return. So the chain goes
 * on through such a call, and a copy of its outer part is suspended until the call returns. If it
 * is left in another way, those outer frames were never its callers, and are not judged.
 */
#include "harness/capture/shadow_parts.h"

void switch_offer_callers(struct shadow_stack *stack)
{
    struct chain *chain = stack->chain;
    if (chain->copied_depth)
        coroutines_drop_copy(stack->coroutines, chain);
    chain->copy_ticket = coroutines_suspend(stack->coroutines, chain_copy_outer(chain));
    chain->copied_depth = chain->depth;
}

static void detach_callers(struct shadow_stack *stack)
{
    size_t index = stack->chain->copied_depth;
    if (!(stack->chain->activations[index].amendment.flags & NEVER_RETURNS))
        audit_amend(stack, index, (struct amendment){.flags = NEVER_RETURNS});
}

void shadow_stack_review(struct shadow_stack *stack)
{
    if (stack->chain->copied_depth && !coroutines_hold_copy(stack->coroutines, stack->chain))
        detach_callers(stack);
}

void switch_pop(struct shadow_stack *stack, size_t depth, const struct frame *now)
{
    struct chain *chain = stack->chain;
    if (chain->copied_depth && depth <= chain->copied_depth) {
        coroutines_drop_copy(stack->coroutines, chain);
        chain->copied_depth = 0;
    }
    if (depth < chain->depth)
        preserved_settle(stack, now);
    chain_truncate(chain, depth);
    chain_follow_sp(chain, now->registers[stack->guest->arch->sp], SP_ADJUSTED);
}

/* From just after the first register is restored, to the last jump. */
static uint64_t switch_length(const struct shadow_stack *stack)
{
    const struct approach *approach = &stack->approach;
    uint64_t length = approach->since ? stack->now - approach->since : 0;
    return MIN(length, MAX_SWITCH_LENGTH + approach->paused);
}

/* libgcc takes hundreds of instructions to fill its own saved registers with a handler's. */
static void excuse_rewriting(struct shadow_stack *stack, size_t index)
{
    if (was_just_rewritten(stack, &stack->chain->activations[index]))
        audit_amend(stack, index, (struct amendment){.flags = REWRITTEN});
}

void shadow_stack_end(struct shadow_stack *stack)
{
    const struct chain *chain = stack->chain;
    for (unsigned i = 1; i < chain->stacks->len; i++) {
        size_t first = g_array_index(chain->stacks, struct stack, i).depth;
        if (first < chain->depth && chain->activations[first].caller.kind == FRAME_CALLER)
            audit_amend(stack, first, (struct amendment){.flags = NEVER_RETURNS});
    }
    if (stack->pending.class == INSTRUCTION_SYSCALL)
        return;
    uint64_t all = stack->guest->arch->callee_saved;
    if (stack->approach.sp_origin >= SP_REPLACED ||
        2 * __builtin_popcountll(stack->approach.loaded & all) > __builtin_popcountll(all))
        stack->switch_length = switch_length(stack);
    for (size_t index = 0; index < stack->chain->depth; index++)
        excuse_rewriting(stack, index);
}

static void suspend(struct shadow_stack *stack)
{
    struct chain *chain = stack->chain;
    if (chain->copied_depth) {
        detach_callers(stack);
        if (!coroutines_hold_copy(stack->coroutines, chain))
            return chain_free(chain);
        chain_renew(chain, chain->copied_depth)->amendment.flags &= ~NEVER_RETURNS;
    }
    coroutines_suspend(stack->coroutines, chain);
}

void switch_context(struct shadow_stack *stack, struct chain *chain, size_t depth,
                    const struct frame *now)
{
    stack->switch_length = switch_length(stack);
    if (stack->chain->depth && stack->approach.sp_origin < SP_REPLACED)
        excuse_rewriting(stack, stack->chain->depth - 1);
    preserved_abandon(stack);
    if (chain != stack->chain) {
        suspend(stack);
        stack->chain = chain;
        chain->unchanged = 0;
        chain->stacks_changed = true;
    }
    switch_pop(stack, depth, now);
}
