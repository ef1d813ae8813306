/*
 * The truth must not come from the stack's bytes or from tables, since those are under test. After
 * `bl f` at 0x100, the caller resumes at 0x104 with today's sp, wherever f keeps that address. The
 * rule: a call or a signal adds the registers of that instant to the chain, and only a return or a
 * jump (see landing.c) removes them. Each instruction is applied once the next one's pc is known.
 */
#include "harness/capture/shadow_stack.h"

#include "unwind/snapshot.h"

#define MAX_SIGNALS_AT_ONCE 64
/* An exception lands within this many instructions of rewriting the first saved register. */
#define LANDING_LENGTH 8192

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
        .now = 1,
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
    g_hash_table_unref(stack->return_sites);
}

/* Some code calls a label of its own only to learn the pc. */
static bool only_reads_pc(const struct shadow_stack *stack, uint64_t target)
{
    const struct instruction *call = &stack->pending;
    bool to_next = target == instruction_end(call);
    struct place place = call->direct ? place_of(stack->modules, call->address) : (struct place){0};
    if (!place.symbol)
        return to_next && (call->direct || call->conditional);
    uint64_t own = target - place.module->bias;
    if (own >= place.symbol->start && own < place.symbol->end)
        return !symbol_is_entry(place.symbol, own);
    return to_next && call->conditional;
}

static void apply_call(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    if (only_reads_pc(stack, now->registers[arch->pc]))
        return;
    struct frame *caller = &chain_push(stack->chain, now)->caller;
    caller->kind = FRAME_CALLER;
    caller->registers[arch->pc] = instruction_end(&stack->pending);
}

static void note_restoring(struct shadow_stack *stack)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    uint64_t link = REGISTER_BIT(arch->link);
    uint64_t restored = done->transfer.count && !done->transfer.store
                            ? done->writes & (arch->callee_saved | link)
                            : done->writes & link;
    if ((restored || done->assigns_sp) && !stack->restoring_since)
        stack->restoring_since = stack->now;
    stack->restored |= restored;
    if (done->assigns_sp && !stack->sp_assigned)
        stack->unassigned_sp = stack->sp;
    stack->sp_assigned |= done->assigns_sp;
}

/* A function that tail-calls another leaves its slots for that one to reuse. */
static void release_slots(struct shadow_stack *stack, uint64_t sp)
{
    struct activation *top = chain_top(stack->chain);
    if (top && top->caller.registers[stack->guest->arch->sp] == sp && !top->signal_sp)
        top->saved = top->slot_count = 0;
}

static void apply_instruction(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    uint64_t pc = now->registers[arch->pc], sp = now->registers[arch->sp];
    /* It faulted, or is to be tried again. A recursive function's `pop` can return to itself. */
    if (!done->size || (pc == done->address && sp == stack->sp))
        return;
    if (sp != stack->sp)
        chain_follow_sp(stack->chain, sp, done->assigns_sp || stack->in_sigreturn);
    if (done->class == INSTRUCTION_PLAIN)
        return note_restoring(stack);
    if (done->class == INSTRUCTION_BRANCH)
        return release_slots(stack, sp);
    if (done->conditional && pc == instruction_end(done))
        return;
    if (done->class == INSTRUCTION_CALL) {
        apply_call(stack, now);
    } else if (done->class == INSTRUCTION_RETURN || done->class == INSTRUCTION_JUMP) {
        shadow_stack_land(stack, now);
        release_slots(stack, sp);
    } else if (stack->in_sigreturn) {
        shadow_stack_land(stack, now);
    } else {
        return;
    }
    stack->restoring_since = stack->restored = 0;
    stack->sp_assigned = false;
}

static bool could_follow(const struct shadow_stack *stack, uint64_t pc, uint64_t sp)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    if (stack->in_sigreturn)
        return pc == stack->sigreturn_target.registers[arch->pc] &&
               sp == stack->sigreturn_target.registers[arch->sp];
    if (pc == done->address && sp == stack->sp)
        return true;
    if (done->class == INSTRUCTION_PLAIN)
        return pc == instruction_end(done);
    /* Only a return that pops its registers moves sp, and by less than a signal frame. */
    if (sp - stack->sp > done->transfer.count * (uint64_t)arch->word_size)
        return false;
    if (done->class == INSTRUCTION_SYSCALL || done->class == INSTRUCTION_TRAP)
        return pc == instruction_end(done);
    return !done->direct || pc == done->target ||
           (done->conditional && pc == instruction_end(done));
}

bool shadow_stack_interrupted(const struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    return stack->pending.size &&
           !could_follow(stack, now->registers[arch->pc], now->registers[arch->sp]) &&
           guest_is_trampoline(stack->guest, now->registers[arch->link]);
}

static void push_signal(struct shadow_stack *stack, const struct frame *interrupted,
                        const struct frame *handler)
{
    const struct arch *arch = stack->guest->arch;
    uint64_t sp = handler->registers[arch->sp], start, size;
    struct activation *trampoline = chain_push(stack->chain, interrupted);
    trampoline->signal_sp = sp;
    FOR_EACH_REGISTER (index, arch->callee_saved | REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) |
                                  REGISTER_BIT(arch->link))
        activation_add_slot(trampoline, sp + arch_signal_slot(arch, (int)index),
                            interrupted->registers[index]);

    if (guest_signal_stack(stack->guest, sp, &start, &size) && sp - start < size &&
        interrupted->registers[arch->sp] - start >= size)
        chain_enter_stack(stack->chain, sp, start + size);
    else
        chain_follow_sp(stack->chain, sp, false);
    struct frame *caller = &chain_push(stack->chain, handler)->caller;
    caller->kind = FRAME_TRAMPOLINE;
    caller->registers[arch->pc] = handler->registers[arch->link];
    stack->restoring_since = stack->restored = 0;
    stack->sp_assigned = false;
}

/* Several signals may be delivered before any handler runs, each interrupting the one before. */
static void apply_signals(struct shadow_stack *stack, const struct frame *now)
{
    const struct guest *guest = stack->guest;
    struct frame states[MAX_SIGNALS_AT_ONCE + 1];
    size_t count = 0;
    states[0] = *now;
    do {
        states[count + 1] = states[count];
        if (!guest_signal_frame(guest, states[count].registers[guest->arch->sp],
                                &states[count + 1]))
            break;
    } while (++count < MAX_SIGNALS_AT_ONCE && shadow_stack_interrupted(stack, &states[count]));
    apply_instruction(stack, &states[count]);
    for (; count > 0; count--)
        push_signal(stack, &states[count], &states[count - 1]);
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
            activation_add_slot(top, address, value);
        top->saved |= REGISTER_BIT(index);
    }
}

void shadow_stack_expect(struct shadow_stack *stack, const struct instruction *next,
                         const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    stack->pending = *next;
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

void shadow_stack_note_write(struct shadow_stack *stack, uint64_t address, const uint8_t *bytes,
                             size_t size)
{
    if (chain_note_write(stack->chain, stack->guest->arch, address, bytes, size, stack->now))
        stack->last_rewrite = stack->now;
}

bool shadow_stack_settled(const struct shadow_stack *stack)
{
    return !stack->restoring_since &&
           (!stack->last_rewrite || stack->now - stack->last_rewrite > LANDING_LENGTH);
}
