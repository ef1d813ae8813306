/*
 * A return or a computed jump doesn't say what it does to the chain. For example, the same `br x16`
 * ends a switch statement, a tail call, longjmp() and swapcontext(). The rule is to decide by the
 * pc and sp at which it lands. Those of the innermost caller mean a return, and those of a
 * suspended chain resume it. An sp in an outer frame drops the frames below it, and a new sp at a
 * function's entry starts a chain. Any other jump leaves the chain as it is.
 */
#include "harness/capture/shadow_stack.h"

#include "unwind/snapshot.h"

struct landing {
    const struct arch *arch;
    uint64_t pc, sp;
    const struct symbol *symbol; /* or NULL */
    bool at_entry;
};

void shadow_stack_unwind(struct shadow_stack *stack, size_t depth, bool switched)
{
    uint64_t rewritten_at = chain_truncate(stack->chain, depth);
    if (switched)
        stack->unjudged_since = MIN(stack->restoring_since ? stack->restoring_since : stack->now,
                                    rewritten_at ? rewritten_at : stack->now);
}

static void switch_to(struct shadow_stack *stack, struct chain *chain, size_t depth, uint64_t sp)
{
    struct chain *old = stack->chain;
    const struct activation *top = chain_top(old);
    uint64_t rewritten_at = top ? top->rewritten_at : 0;
    stack->chain = chain;
    chain->unchanged = 0;
    chain->stacks_changed = true;
    shadow_stack_unwind(stack, depth, true);
    if (rewritten_at)
        stack->unjudged_since = MIN(stack->unjudged_since, rewritten_at);
    chain_follow_sp(chain, sp, false);
    coroutines_suspend(stack->coroutines, old);
}

static void start_chain(struct shadow_stack *stack, const struct landing *landing,
                        const struct frame *now)
{
    const struct arch *arch = landing->arch;
    const struct activation *top = chain_top(stack->chain);
    uint64_t link = frame_strip(arch, now, now->registers[arch->link]);
    struct chain *chain = chain_new(landing->sp, landing->sp + STACK_SLACK, true);
    /* The link register is a return address only if the switch loaded it for that purpose. */
    if (stack->restored >> arch->link & 1 && link && link != landing->pc &&
        (!top || link != top->caller.registers[arch->pc]) &&
        (landing->at_entry || !landing->symbol)) {
        struct frame *caller = &chain_push(chain, now)->caller;
        caller->kind = FRAME_PLANTED;
        caller->registers[arch->pc] = link;
    }
    coroutines_forget(stack->coroutines, landing->sp + STACK_SLACK);
    switch_to(stack, chain, chain->depth, landing->sp);
}

static bool is_in_function_of(const struct shadow_stack *stack, const struct landing *landing,
                              uint64_t address)
{
    return landing->symbol && !landing->at_entry &&
           place_of(stack->modules, address).symbol == landing->symbol;
}

/* Says whether the landing continues the function that made the activation at this depth. */
static bool resumes(const struct shadow_stack *stack, const struct landing *landing, size_t depth)
{
    const struct frame *caller = &stack->chain->activations[depth].caller;
    uint64_t pc = caller->registers[landing->arch->pc];
    if (pc == landing->pc ||
        g_hash_table_contains(stack->return_sites, GSIZE_TO_POINTER(landing->pc)))
        return true;
    if (chain_top(stack->chain)->rewritten_at && !landing->at_entry)
        return true;
    return is_in_function_of(stack, landing, frame_place(caller->kind, pc)) &&
           (depth + 1 < stack->chain->depth ||
            !is_in_function_of(stack, landing, stack->pending.address));
}

static bool restored_most_registers(const struct shadow_stack *stack)
{
    uint64_t all = stack->guest->arch->callee_saved;
    return 2 * __builtin_popcountll(stack->restored & all) > __builtin_popcountll(all);
}

/* The sp has left the frame of the function that jumps. */
static void land_far(struct shadow_stack *stack, const struct landing *landing,
                     const struct frame *now)
{
    size_t depth = 0, other_depth;
    uint64_t distance = UINT64_MAX;
    bool inside = chain_find_sp(stack->chain, landing->arch->sp, landing->sp, &depth, &distance);
    bool returned_to = g_hash_table_contains(stack->return_sites, GSIZE_TO_POINTER(landing->pc));
    struct chain *other = returned_to ? coroutines_take_nearest(stack->coroutines, landing->sp,
                                                                distance, &other_depth)
                                      : NULL;
    bool starts = stack->in_sigreturn ||
                  (stack->sp_assigned && (landing->at_entry || restored_most_registers(stack)));
    if (other) {
        switch_to(stack, other, other_depth, landing->sp);
    } else if (inside && (resumes(stack, landing, depth) || !starts)) {
        shadow_stack_unwind(stack, depth, true);
        chain_follow_sp(stack->chain, landing->sp, false);
    } else if (starts && !is_in_function_of(stack, landing, stack->pending.address)) {
        start_chain(stack, landing, now);
    }
}

static void land_unusually(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct landing landing = {arch, now->registers[arch->pc], now->registers[arch->sp], NULL,
                              false};
    struct place place = place_of(stack->modules, landing.pc);
    landing.symbol = place.symbol;
    landing.at_entry =
        place.symbol && symbol_is_entry(place.symbol, landing.pc - place.module->bias);

    struct chain *suspended = coroutines_take(stack->coroutines, landing.pc, landing.sp);
    const struct activation *top = chain_top(stack->chain);
    uint64_t top_sp = top ? top->caller.registers[arch->sp] : 0;
    size_t depth = stack->chain->depth;
    if (suspended) {
        switch_to(stack, suspended, suspended->depth - 1, landing.sp);
    } else if (top && landing.sp == top_sp) {
        if (stack->in_sigreturn || resumes(stack, &landing, depth - 1)) {
            shadow_stack_unwind(stack, depth - 1, true);
            chain_follow_sp(stack->chain, landing.sp, false);
        }
    } else if (top && !stack->sp_assigned && landing.sp < top_sp && !stack->in_sigreturn) {
        /* A helper such as __riscv_save_N makes its caller's frame, so it returns with a lower sp.
         * A plain jump to the same pc is no return: a recursive function can make one. */
        if (landing.pc == top->caller.registers[arch->pc] &&
            stack->pending.class == INSTRUCTION_RETURN)
            shadow_stack_unwind(stack, depth - 1, false);
    } else if (!top || landing.sp > top_sp || landing.sp < stack->unassigned_sp ||
               stack->in_sigreturn || restored_most_registers(stack)) {
        land_far(stack, &landing, now);
    }
}

void shadow_stack_land(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    uint64_t pc = now->registers[arch->pc], sp = now->registers[arch->sp];
    const struct activation *top = chain_top(stack->chain);
    uint64_t top_sp = top ? top->caller.registers[arch->sp] : UINT64_MAX;
    if (top && top->caller.registers[arch->pc] == pc && top_sp == sp) {
        if (top->caller.kind == FRAME_CALLER)
            g_hash_table_add(stack->return_sites, GSIZE_TO_POINTER(pc));
        shadow_stack_unwind(stack, stack->chain->depth - 1, top->rewritten_at);
        chain_follow_sp(stack->chain, sp, false);
    } else if (stack->pending.class != INSTRUCTION_JUMP || stack->sp_assigned || sp > top_sp ||
               (top && top->rewritten_at)) {
        land_unusually(stack, now);
    }
}
