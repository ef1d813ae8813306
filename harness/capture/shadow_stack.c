/*
 * The truth must not come from the stack's bytes or from tables, since those are under test. After
 * `bl f` at 0x100, the caller resumes at 0x104 with today's sp, wherever f keeps that address. The
 * rule: a call or a signal adds the registers of that instant to the chain, and only a return or a
 * jump (see landing.c) removes them. Each instruction is applied once the next one's pc is known.
 */
#include "harness/capture/shadow_parts.h"
#include "unwind/snapshot.h"

/* With no symbol to say more, a call that only reads the pc skips at most this many bytes. */
#define MAX_SKIPPED_DATA 128

void shadow_stack_init(struct shadow_stack *stack, const struct guest *guest,
                       struct coroutines *coroutines, const GArray *modules,
                       const struct frame *first, bool joined)
{
    const struct arch *arch = guest->arch;
    uint64_t sp = first->registers[arch->sp], top = sp + STACK_SLACK;
    struct mapping mapping = {0};
    if (joined && guest->find_mapping(guest->source, sp, &mapping))
        top = MIN(mapping.end, sp + GUEST_PAGE_SIZE);
    g_free(mapping.path);
    *stack = (struct shadow_stack){
        .guest = guest,
        .coroutines = coroutines,
        .modules = modules,
        .chain = chain_new(sp, top, !joined),
        .amendments = g_array_new(false, false, sizeof(struct late_amendment)),
        .sp = sp,
        .return_sites = g_hash_table_new(NULL, NULL),
    };
    if (joined) {
        struct frame *caller = &chain_push(stack->chain, first)->caller;
        caller->kind = FRAME_CALLER;
        caller->registers[arch->pc] = frame_strip(arch, first, first->registers[arch->link]);
    }
}

void shadow_stack_clear(struct shadow_stack *stack)
{
    chain_free(stack->chain);
    g_array_unref(stack->amendments);
    g_hash_table_unref(stack->return_sites);
}

/* A call to the next instruction only reads the pc, unless another function starts there. */
static bool only_reads_pc(const struct shadow_stack *stack, uint64_t target)
{
    const struct instruction *call = &stack->pending;
    if (target != instruction_end(call) || !RULE("call-to-next"))
        return false;
    const struct symbol *symbol =
        call->direct ? place_of(stack->modules, call->address).symbol : NULL;
    return call->conditional ||
           (call->direct && (!symbol || place_of(stack->modules, target).symbol == symbol));
}

/* Such a call may be to a subroutine, or may read the pc and skip some data. Only time tells. */
static bool calls_own_label(const struct shadow_stack *stack)
{
    const struct instruction *call = &stack->pending;
    if (!call->direct)
        return false;
    struct place place = place_of(stack->modules, call->address);
    if (!place.symbol)
        return call->target - instruction_end(call) <= MAX_SKIPPED_DATA;
    uint64_t own = call->target - place.module->bias;
    return own >= place.symbol->start && own < place.symbol->end &&
           !symbol_is_entry(place.symbol, own);
}

/* A call can't return once its return address is in no live slot, and in none of these registers.
 */
static bool can_return(const struct shadow_stack *stack, const struct frame *now,
                       uint64_t registers)
{
    const struct arch *arch = stack->guest->arch;
    const struct activation *top = chain_top(stack->chain);
    for (unsigned i = 0; i < top->slot_count; i++)
        if (top->slot_registers[i] == arch->pc &&
            top->slots[i].address + arch->red_zone >= now->registers[arch->sp])
            return true;
    FOR_EACH_REGISTER (index, now->valid & registers)
        if (frame_strip(arch, now, now->registers[index]) == top->caller.registers[arch->pc])
            return true;
    return false;
}

static void drop_call(struct shadow_stack *stack, const struct frame *now)
{
    audit_amend(stack, stack->chain->depth - 1, (struct amendment){.flags = NOT_A_FRAME});
    switch_pop(stack, stack->chain->depth - 1, now);
}

/* A function jumps on with no frame left, after a call of its own overwrote its return address. */
static bool has_given_up_return(const struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct activation *top = chain_top(stack->chain);
    uint64_t link = frame_strip(arch, now, now->registers[arch->link]);
    return top && top->caller.registers[arch->sp] == now->registers[arch->sp] &&
           top->caller.registers[arch->pc] != link && top->caller.kind == FRAME_CALLER &&
           !amends_anything(&top->amendment) && !can_return(stack, now, ALL_REGISTERS) &&
           guest_follows_call(stack->guest, link) && RULE("side-exit");
}

static void apply_call(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct chain *chain = stack->chain;
    uint64_t return_address = instruction_end(&stack->pending);
    bool tentative = calls_own_label(stack);
    if (only_reads_pc(stack, now->registers[arch->pc]) || !RULE(tentative ? "local-call" : "call"))
        return;
    if (chain->depth && chain_top(chain)->tentative &&
        !can_return(stack, now, ~REGISTER_BIT(stack->pending.link)) &&
        RULE("call-that-never-returns"))
        drop_call(stack, now);
    if (chain->depth && chain_is_crossing(chain) && chain_stack(chain)->loaded &&
        RULE("scheduler-call"))
        switch_offer_callers(stack);
    bool calls_handler = chain->depth && chain_top(chain)->signal_sp == now->registers[arch->sp];
    struct activation *call = chain_push(chain, now);
    call->caller.kind = calls_handler ? FRAME_TRAMPOLINE : FRAME_CALLER;
    call->caller.registers[arch->pc] = return_address;
    call->link = stack->pending.link;
    call->tentative = tentative;
}

static enum sp_origin origin_of_sp(const struct shadow_stack *stack)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    const struct sum *sum = &done->sum;
    if (!done->assigns_sp)
        return sum->destination == arch->sp && sum->index != NO_REGISTER ? SP_COMPUTED
                                                                         : SP_ADJUSTED;
    if (stack->approach.loaded >> arch->sp & 1)
        return SP_LOADED;
    bool from_frame = sum->destination == arch->sp ? sum->source == arch->fp : done->transfer.count;
    return from_frame ? SP_RESTORED : SP_REPLACED;
}

static void note_approach(struct shadow_stack *stack, uint64_t sp)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    struct approach *approach = &stack->approach;
    const struct sum *sum = &done->sum;
    bool loads = done->transfer.count && !done->transfer.store;
    uint64_t loaded = loads && done->transfer.base != arch->sp ? done->writes : 0;
    if (sum->destination != NO_REGISTER) {
        loaded &= ~REGISTER_BIT(sum->destination);
        if (sum->source != NO_REGISTER && approach->loaded >> sum->source & 1)
            loaded |= REGISTER_BIT(sum->destination);
    }
    approach->loaded = (approach->loaded & ~done->writes) | loaded;

    uint64_t restored =
        done->writes & (REGISTER_BIT(arch->link) | (loads ? arch->callee_saved : 0));
    enum sp_origin origin = done->writes >> arch->sp & 1 ? origin_of_sp(stack) : SP_ADJUSTED;
    approach->restored |= restored;
    approach->loaded &= ~REGISTER_BIT(arch->sp);
    if ((restored || origin != SP_ADJUSTED) && !approach->since)
        approach->since = stack->now;
    if (origin >= SP_RESTORED || origin > approach->sp_origin)
        approach->sp_origin = origin;
    if (sp != stack->sp || origin == SP_COMPUTED) {
        approach->sp_computed_last = origin == SP_COMPUTED;
        approach->sp_unmoved = sp == stack->sp;
        chain_follow_sp(stack->chain, sp, origin);
    }
}

/* A function that tail-calls another leaves its slots for that one to reuse. */
static void release_slots(struct shadow_stack *stack, uint64_t sp)
{
    struct activation *top = chain_top(stack->chain);
    if (top && top->caller.registers[stack->guest->arch->sp] == sp && !top->signal_sp)
        top->saved = top->slot_count = 0;
}

static bool enters_function_on_new_stack(const struct shadow_stack *stack, uint64_t pc)
{
    if (stack->approach.sp_origin < SP_REPLACED || stack->pending.conditional ||
        !chain_is_crossing(stack->chain))
        return false;
    struct place place = place_of(stack->modules, pc);
    return place.symbol && symbol_is_entry(place.symbol, pc - place.module->bias);
}

static void apply_instruction(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    uint64_t pc = now->registers[arch->pc], sp = now->registers[arch->sp];
    /* It faulted, or is to be tried again. A recursive function's `pop` can return to itself. */
    if (!done->size || (pc == done->address && sp == stack->sp) || !audit_step(stack, now))
        return;
    if (done->class == INSTRUCTION_PLAIN) {
        preserved_step(stack, now);
        return note_approach(stack, sp);
    }
    if (sp != stack->sp)
        chain_follow_sp(stack->chain, sp, stack->in_sigreturn ? SP_REPLACED : SP_ADJUSTED);
    if (done->class == INSTRUCTION_BRANCH && enters_function_on_new_stack(stack, pc))
        return landing_settle(stack, now);
    if (done->class == INSTRUCTION_BRANCH)
        return release_slots(stack, sp);
    if (done->conditional && pc == instruction_end(done))
        return;
    if (done->class == INSTRUCTION_CALL) {
        apply_call(stack, now);
        stack->approach = (struct approach){0};
    } else if (stack->in_sigreturn) {
        landing_settle(stack, now);
    } else if (done->class == INSTRUCTION_RETURN || done->class == INSTRUCTION_JUMP) {
        landing_settle(stack, now);
        while (done->class == INSTRUCTION_JUMP && has_given_up_return(stack, now))
            drop_call(stack, now);
        release_slots(stack, sp);
    }
}

static void apply_signals(struct shadow_stack *stack, const struct frame *now)
{
    struct frame states[MAX_SIGNALS_AT_ONCE + 1];
    states[0] = *now;
    size_t count = signals_read(stack, states);
    if (!count)
        return audit_lose(stack, now, LOST_AT_SIGNAL_FRAME);
    apply_instruction(stack, &states[count]);
    for (; count > 0; count--)
        signals_push(stack, &states[count], &states[count - 1]);
}

void shadow_stack_advance(struct shadow_stack *stack, const struct frame *now, bool interrupted)
{
    (interrupted ? apply_signals : apply_instruction)(stack, now);
}

/* The first store of a register's value at entry, into the function's own frame, is its save. */
static void note_saves(struct shadow_stack *stack, const struct transfer *transfer,
                       const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct activation *top = chain_top(stack->chain);
    if (!top || !frame_has(now, transfer->base))
        return;
    uint64_t address = arch_wrap(arch, now->registers[transfer->base] + transfer->offset);
    for (int i = 0; i < transfer->count; i++, address += arch->word_size) {
        int index = (int)transfer->registers[i];
        if (!frame_has(now, index) ||
            address >= top->caller.registers[arch->sp] + arch->linkage_area ||
            (transfer->base != arch->sp && address + arch->red_zone < stack->sp))
            continue;
        uint64_t value = now->registers[index];
        if (frame_strip(arch, now, value) == top->caller.registers[arch->pc])
            index = arch->pc;
        else if (!(arch->callee_saved >> index & 1) || value != top->caller.registers[index])
            continue;
        if (!(top->saved >> index & 1))
            activation_add_slot(top, index, address, value);
    }
}

void shadow_stack_expect(struct shadow_stack *stack, const struct instruction *next,
                         const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    stack->now++;
    stack->pending = *next;
    stack->link = now->registers[arch->link];
    stack->sp = now->registers[arch->sp];
    if (next->transfer.store && next->transfer.count)
        note_saves(stack, &next->transfer, now);
    stack->in_sigreturn =
        next->class == INSTRUCTION_SYSCALL &&
        now->registers[arch->syscall.number] == (uint64_t)arch->syscall.rt_sigreturn;
    if (stack->in_sigreturn) {
        const struct activation *top = chain_top(stack->chain);
        stack->sigreturn_target = *now;
        guest_signal_frame(stack->guest, top && top->signal_sp ? top->signal_sp : stack->sp,
                           &stack->sigreturn_target);
    }
}

void shadow_stack_note_write(struct shadow_stack *stack, uint64_t address, uint64_t value)
{
    const struct arch *arch = stack->guest->arch;
    struct chain *chain = stack->chain;
    int index;
    struct activation *owner = chain_note_write(chain, arch, address, value, &index);
    if (!owner)
        return;
    size_t position = owner - chain->activations;
    if (owner->signal_sp && !owner->amendment.reason) {
        chain_renew(chain, position)->amendment.reason = UNJUDGED_EDITED_SIGNAL_FRAME;
    } else if (!owner->signal_sp) {
        if (!was_just_rewritten(stack, owner))
            chain_renew(chain, position)->rewritten_at = stack->now;
        value = frame_strip(arch, &owner->caller, value);
        /* A function may reuse its own slot, so then only its return can show a replacement. */
        if (index == arch->pc && owner != chain_top(chain) &&
            value != owner->caller.registers[index])
            audit_amend(stack, position, (struct amendment){.replacement = value});
    }
}

bool shadow_stack_settled(const struct shadow_stack *stack)
{
    return !stack->approach.since;
}
