/*
 * A return or a computed jump doesn't say what it does to the chain. For example, the same `br x16`
 * ends a switch statement, a tail call, longjmp() and swapcontext(). The rule is to decide by the
 * pc and sp at which it lands, and by how sp got its value. Those of the innermost caller mean a
 * return, and every other kind of landing has a function here, which says whether it applies.
 *
 * Each asks for evidence of its own kind. None is a fallback, since a landing that nothing explains
 * is how a wrong truth is noticed: see audit.c.
 */
#include "harness/capture/shadow_parts.h"
#include "unwind/snapshot.h"

/* A helper that makes its caller's frame, or a handler that injects a call, lowers sp by less. */
#define MAX_HELPER_FRAME 4096
/* An injected call returns this near to the interrupted pc, if no symbol says more. */
#define MAX_INJECTION_OFFSET 64

struct landing {
    struct shadow_stack *stack;
    const struct arch *arch;
    const struct frame *now;
    uint64_t pc, sp, link;
    struct activation *top;  /* or NULL */
    uint64_t top_pc, top_sp; /* its prediction */
    enum sp_origin origin;
    bool jumps;                  /* it is neither a return nor rt_sigreturn */
    const struct symbol *symbol; /* or NULL */
    bool at_entry;
};

static bool is_in_function_of(const struct landing *landing, uint64_t address)
{
    return landing->symbol && !landing->at_entry &&
           place_of(landing->stack->modules, address).symbol == landing->symbol;
}

static bool stays_in_function(const struct landing *landing)
{
    return is_in_function_of(landing, landing->stack->pending.address);
}

static bool was_returned_to(const struct landing *landing)
{
    return g_hash_table_contains(landing->stack->return_sites, GSIZE_TO_POINTER(landing->pc));
}

static bool is_return_address(const struct landing *landing)
{
    return was_returned_to(landing) || guest_follows_call(landing->stack->guest, landing->pc);
}

/* The link register is a return address only if the switch loaded it for that purpose. */
static bool has_planted_link(const struct landing *landing)
{
    return landing->stack->approach.restored >> landing->arch->link & 1 && landing->link &&
           landing->link != landing->pc && landing->link != landing->top_pc &&
           (landing->at_entry || !landing->symbol);
}

/* Says whether the landing continues the function that made the activation at this depth. */
static bool continues_caller(const struct landing *landing, size_t depth)
{
    const struct chain *chain = landing->stack->chain;
    const struct frame *caller = &chain->activations[depth].caller;
    uint64_t pc = caller->registers[landing->arch->pc];
    return pc == landing->pc || was_returned_to(landing) ||
           (is_in_function_of(landing, frame_place(caller->kind, pc)) &&
            (depth + 1 < chain->depth || !stays_in_function(landing)));
}

/* The innermost calls went to labels in their own function, and are now returned past. */
static bool returns_past_pc_reads(const struct landing *landing)
{
    struct chain *chain = landing->stack->chain;
    size_t depth = chain->depth;
    while (depth && chain->activations[depth - 1].tentative)
        depth--;
    if (!depth || depth == chain->depth || !RULE("call-that-never-returns") ||
        !activation_resumes_at(&chain->activations[depth - 1], landing->arch, landing->pc,
                               landing->sp))
        return false;
    for (size_t i = depth; i < chain->depth; i++)
        audit_amend(landing->stack, i, (struct amendment){.flags = NOT_A_FRAME});
    switch_pop(landing->stack, depth - 1, landing->now);
    return true;
}

static bool resumes_chain(const struct landing *landing)
{
    struct chain *chain =
        RULE("resume") ? coroutines_take(landing->stack->coroutines, landing->now) : NULL;
    if (chain)
        switch_context(landing->stack, chain, chain->depth - 1, landing->now);
    return chain;
}

/* A switch has saved a label of its own as the pc, and its return address as some register. */
static bool resumes_switch(const struct landing *landing)
{
    if (landing->origin < SP_REPLACED || landing->at_entry || !RULE("resume-in-switch"))
        return false;
    struct frame caller = *landing->now;
    FOR_EACH_REGISTER (index, landing->stack->approach.loaded & caller.valid) {
        caller.registers[landing->arch->pc] =
            frame_strip(landing->arch, landing->now, landing->now->registers[index]);
        struct chain *chain = coroutines_take(landing->stack->coroutines, &caller);
        if (chain) {
            switch_context(landing->stack, chain, chain->depth, landing->now);
            return true;
        }
    }
    return false;
}

/* A handler has set the link register to the interrupted pc, and the pc to a function. */
static bool enters_injected_call(const struct landing *landing)
{
    struct chain *chain = landing->stack->chain;
    const struct arch *arch = landing->arch;
    if (!landing->stack->in_sigreturn || !landing->top || !landing->top->signal_sp ||
        landing->top_sp - landing->sp > MAX_HELPER_FRAME || !RULE("injected-call"))
        return false;
    const struct symbol *interrupted = place_of(landing->stack->modules, landing->top_pc).symbol;
    bool near =
        landing->link - landing->top_pc + MAX_INJECTION_OFFSET <= 2 * MAX_INJECTION_OFFSET ||
        (interrupted && place_of(landing->stack->modules, landing->link).symbol == interrupted);
    bool changed = landing->link != landing->top->caller.registers[arch->link];
    if (!near || !(changed || landing->at_entry || landing->sp != landing->top_sp))
        return false;
    struct activation signal = *landing->top;
    switch_pop(landing->stack, chain->depth - 1, landing->now);
    struct activation *call = chain_push(chain, &signal.caller);
    call->caller.registers[arch->pc] = landing->link;
    call->amendment.flags = INJECTED;
    call->approach = signal.approach;
    return true;
}

/* A handler has changed the pc in its signal frame, to skip an instruction or a leaf's rest. */
static bool ends_edited_signal(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    if (!stack->in_sigreturn || !landing->top || !landing->top->signal_sp ||
        landing->sp != landing->top_sp || landing->pc == landing->top_pc ||
        !RULE("edited-signal-frame"))
        return false;
    size_t depth = stack->chain->depth - 1;
    const struct activation *outer = depth ? &landing->top[-1] : NULL;
    /* A function can't take over a frame that another has made. */
    if (landing->at_entry && outer && outer->caller.registers[landing->arch->sp] != landing->sp)
        return false;
    bool returns = outer && activation_resumes_at(outer, landing->arch, landing->pc, landing->sp);
    switch_pop(stack, depth - returns, landing->now);
    return true;
}

/* An exception may land there too, in an outer call of a recursive function. */
static bool returns_with_other_sp(const struct landing *landing)
{
    return landing->top && landing->pc == landing->top_pc && landing->sp != landing->top_sp &&
           !(landing->stack->approach.sp_computed_last &&
             was_just_rewritten(landing->stack, landing->top));
}

/* A function returns to its caller on a copy of their stack. */
static bool returns_on_moved_stack(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    struct chain *chain = stack->chain;
    if (!returns_with_other_sp(landing) || landing->origin == SP_ADJUSTED || !RULE("moved-stack"))
        return false;
    struct fit fit = chain_fit(chain, stack->guest, chain->depth - 1, landing->sp - landing->top_sp,
                               landing->now);
    if (!fit.possible || !fit.proofs)
        return false;
    chain_move(chain, stack->guest, landing->now);
    switch_context(stack, chain, chain->depth - 1, landing->now);
    return true;
}

static bool resumes_moved_chain(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    struct chain *chain =
        landing->origin >= SP_REPLACED && is_return_address(landing) && RULE("resume-moved")
            ? coroutines_take_moved(stack->coroutines, landing->now)
            : NULL;
    if (chain) {
        chain_move(chain, stack->guest, landing->now);
        switch_context(stack, chain, chain->depth - 1, landing->now);
    }
    return chain;
}

/*
 * A helper has made its caller's frame, as __riscv_save_N does, or popped it, as outlined code may.
 * A plain jump with a lower sp is no return: a recursive function can make one.
 */
static bool returns_from_helper(const struct landing *landing)
{
    struct chain *chain = landing->stack->chain;
    if (!returns_with_other_sp(landing) || landing->origin >= SP_REPLACED ||
        chain_is_crossing(chain))
        return false;
    uint64_t limit = chain->depth > chain_stack(chain)->depth + 1
                         ? landing->top[-1].caller.registers[landing->arch->sp]
                         : chain_stack(chain)->top;
    if (landing->sp > landing->top_sp
            ? landing->sp > limit || !RULE("helper-pops-frame")
            : landing->jumps || landing->top_sp - landing->sp > MAX_HELPER_FRAME ||
                  !RULE("helper-makes-frame"))
        return false;
    switch_pop(landing->stack, chain->depth - 1, landing->now);
    return true;
}

/* longjmp() to another coroutine lands in one of its outer frames. */
static bool unwinds_other_chain(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    size_t depth;
    uint64_t distance = UINT64_MAX;
    if (landing->origin < SP_REPLACED || !is_return_address(landing) ||
        !RULE("longjmp-to-coroutine"))
        return false;
    chain_find_sp(stack->chain, landing->arch->sp, landing->sp, &depth, &distance);
    struct chain *chain =
        coroutines_take_nearest(stack->coroutines, landing->now, distance, &depth);
    if (chain)
        switch_context(stack, chain, depth, landing->now);
    return chain;
}

static bool looks_like_start(const struct landing *landing)
{
    const struct shadow_stack *stack = landing->stack;
    uint64_t all = landing->arch->callee_saved;
    if (stack->in_sigreturn)
        return true;
    if (landing->origin < SP_REPLACED || stays_in_function(landing))
        return false;
    bool restored_most =
        2 * __builtin_popcountll(stack->approach.restored & all) > __builtin_popcountll(all);
    /* A function may put its own sp back from any register, and then make a tail call. */
    if (landing->origin != SP_LOADED && stack->pending.class == INSTRUCTION_JUMP &&
        landing->sp <= landing->top_sp && !chain_is_crossing(stack->chain))
        return restored_most && landing->sp != landing->top_sp;
    return landing->at_entry || has_planted_link(landing) || restored_most;
}

/* longjmp() or an exception leaves one frame only. Unlike a tail call, it gives up its return. */
static bool leaves_for_caller(const struct landing *landing)
{
    const struct approach *approach = &landing->stack->approach;
    if (approach->sp_computed_last && approach->sp_unmoved)
        return true;
    if (landing->origin >= SP_REPLACED && !has_planted_link(landing) &&
        (landing->origin == SP_LOADED || landing->link != landing->top_pc))
        return true;
    return (landing->origin != SP_ADJUSTED || !landing->jumps) &&
           continues_caller(landing, landing->stack->chain->depth - 1);
}

/* An exception gives a frame back all its registers, as the start of a coroutine would not. */
static bool restores_caller(const struct landing *landing, size_t depth)
{
    const struct frame *caller = &landing->stack->chain->activations[depth].caller;
    FOR_EACH_REGISTER (index, landing->arch->callee_saved | REGISTER_BIT(landing->arch->sp))
        if (caller->registers[index] != landing->now->registers[index])
            return false;
    return !has_planted_link(landing);
}

/* longjmp() or an exception lands in an outer frame of this chain. */
static bool unwinds_chain(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    bool replaced = landing->origin >= SP_REPLACED || stack->in_sigreturn;
    size_t depth;
    uint64_t distance;
    if (!chain_find_sp(stack->chain, landing->arch->sp, landing->sp, &depth, &distance))
        return false;
    if (landing->sp == landing->top_sp) {
        if (landing->pc == landing->top_pc || !leaves_for_caller(landing))
            return false;
        depth = replaced ? depth : stack->chain->depth - 1;
    } else if (!(replaced || stack->approach.sp_computed_last) ||
               (looks_like_start(landing) && !continues_caller(landing, depth) &&
                !restores_caller(landing, depth) && (distance || !is_return_address(landing))) ||
               (landing->jumps && stays_in_function(landing) &&
                !continues_caller(landing, depth))) {
        return false;
    }
    if (!RULE(replaced ? "longjmp" : "exception"))
        return false;
    switch_context(stack, stack->chain, depth, landing->now);
    return true;
}

/* Code that was called before, and so has callers, is being resumed. */
static bool looks_resumed(const struct landing *landing)
{
    const struct shadow_stack *stack = landing->stack;
    return landing->symbol && !landing->at_entry &&
           (is_return_address(landing) || (stack->approach.restored >> landing->arch->link & 1 &&
                                           guest_follows_call(stack->guest, landing->link)));
}

static bool starts_chain(const struct landing *landing)
{
    if (!looks_like_start(landing) || looks_resumed(landing) || !RULE("start"))
        return false;
    struct chain *chain = chain_new(landing->sp, landing->sp + STACK_SLACK, true);
    if (has_planted_link(landing) && RULE("planted-link")) {
        struct frame *caller = &chain_push(chain, landing->now)->caller;
        caller->kind = FRAME_PLANTED;
        caller->registers[landing->arch->pc] = landing->link;
    }
    switch_context(landing->stack, chain, chain->depth, landing->now);
    return true;
}

/* A tracer has replaced the return address with a stub's. The caller is still to be resumed. */
static bool enters_return_hook(const struct landing *landing)
{
    struct shadow_stack *stack = landing->stack;
    if (landing->jumps || stack->in_sigreturn || !landing->top || landing->sp != landing->top_sp ||
        landing->pc == landing->top_pc || stays_in_function(landing) ||
        (!landing->at_entry && is_return_address(landing)) || !RULE("return-hook"))
        return false;
    size_t index = stack->chain->depth - 1;
    audit_amend(stack, index, (struct amendment){.replacement = landing->pc});
    chain_renew(stack->chain, index)->amendment.flags |= REDIRECTED;
    return true;
}

/* A switch statement, a tail call or a stub's jump. */
static bool keeps_frame(const struct landing *landing)
{
    const struct chain *chain = landing->stack->chain;
    if (!landing->top)
        return landing->jumps || !chain->whole;
    if (!landing->jumps || !RULE("jump"))
        return false;
    if (stays_in_function(landing))
        return landing->sp <= landing->top_sp || chain_is_crossing(chain);
    return chain_is_crossing(chain)
               ? landing->origin < SP_REPLACED
               : landing->sp <= landing->top_sp && landing->origin != SP_LOADED;
}

static bool is_explained(const struct landing *landing)
{
    if (chain_gap(landing->stack->chain))
        return resumes_chain(landing);
    return returns_past_pc_reads(landing) || resumes_chain(landing) || resumes_switch(landing) ||
           enters_injected_call(landing) || ends_edited_signal(landing) ||
           returns_on_moved_stack(landing) || resumes_moved_chain(landing) ||
           returns_from_helper(landing) || unwinds_other_chain(landing) || unwinds_chain(landing) ||
           starts_chain(landing) || enters_return_hook(landing) || keeps_frame(landing);
}

/* A return through another register than the call's, such as riscv's `jr t0`, is a mere jump. */
static bool is_jump(const struct shadow_stack *stack, const struct activation *top)
{
    const struct instruction *done = &stack->pending;
    return done->class == INSTRUCTION_JUMP || done->class == INSTRUCTION_BRANCH ||
           (done->class == INSTRUCTION_RETURN && done->link != stack->guest->arch->link &&
            !(top && top->link == done->link));
}

static void land_unusually(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct activation *top = chain_top(stack->chain);
    uint64_t pc = now->registers[arch->pc];
    struct place place = place_of(stack->modules, pc);
    struct landing landing = {
        .stack = stack,
        .arch = arch,
        .now = now,
        .pc = pc,
        .sp = now->registers[arch->sp],
        .link = frame_strip(arch, now, now->registers[arch->link]),
        .top = top,
        .top_pc = top ? top->caller.registers[arch->pc] : 0,
        .top_sp = top ? top->caller.registers[arch->sp] : 0,
        .origin = stack->approach.sp_origin,
        .jumps = is_jump(stack, top),
        .symbol = place.symbol,
        .at_entry = place.symbol && symbol_is_entry(place.symbol, pc - place.module->bias),
    };
    if (!is_explained(&landing))
        audit_landing(stack, now);
    stack->approach = (struct approach){0};
}

void landing_settle(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    uint64_t pc = now->registers[arch->pc], sp = now->registers[arch->sp];
    const struct activation *top = chain_top(stack->chain);
    if (top && activation_resumes_at(top, arch, pc, sp) &&
        RULE(stack->in_sigreturn ? "sigreturn" : "return")) {
        stack->approach = (struct approach){0};
        if (top->caller.kind == FRAME_CALLER) {
            g_hash_table_add(stack->return_sites, GSIZE_TO_POINTER(pc));
        } else if (top->caller.kind == FRAME_INTERRUPTED) {
            stack->approach = top->approach;
            stack->approach.paused += (uint32_t)stack->now;
        }
        switch_pop(stack, stack->chain->depth - 1, now);
    } else if (!top || !is_jump(stack, top) || stack->approach.sp_origin != SP_ADJUSTED ||
               sp > top->caller.registers[arch->sp] || top->gap == stack->chain->depth ||
               !RULE("jump")) {
        land_unusually(stack, now);
    } else {
        stack->approach = (struct approach){0};
    }
}
