/*
 * Nothing tells a plugin or a stepping debugger that a signal has been delivered: the next pc is
 * simply a handler's. The rule: a signal has come if the pc can't follow from the last instruction,
 * and the code there will return to a trampoline, which is code that calls rt_sigreturn. What was
 * interrupted is then read from the signal frame, and must be able to follow that instruction.
 */
#include "harness/capture/shadow_parts.h"

/* Linux on ppc64 leaves the link register alone, and starts at a call just before the trampoline.
 */
static bool is_about_to_call_handler(const struct guest *guest, const struct frame *now)
{
    struct instruction call;
    return guest_decode(guest, now->registers[guest->arch->pc], &call) &&
           call.class == INSTRUCTION_CALL && !call.direct &&
           guest_is_trampoline(guest, instruction_end(&call));
}

bool shadow_stack_interrupted(const struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    return stack->pending.size &&
           !audit_could_follow(stack, now->registers[arch->pc], now->registers[arch->sp]) &&
           RULE("signal") &&
           (guest_is_trampoline(stack->guest, now->registers[arch->link]) ||
            is_about_to_call_handler(stack->guest, now));
}

/* Several signals may be delivered before any handler runs, each interrupting the one before. */
size_t signals_read(const struct shadow_stack *stack, struct frame *states)
{
    const struct arch *arch = stack->guest->arch;
    for (size_t count = 1; count <= MAX_SIGNALS_AT_ONCE; count++) {
        struct frame *interrupted = &states[count];
        *interrupted = states[count - 1];
        if (!guest_signal_frame(stack->guest, interrupted->registers[arch->sp], interrupted))
            break;
        if (audit_could_follow(stack, interrupted->registers[arch->pc],
                               interrupted->registers[arch->sp]))
            return count;
        if (!RULE("signals-at-once") || !shadow_stack_interrupted(stack, interrupted))
            break;
    }
    return 0;
}

void signals_push(struct shadow_stack *stack, const struct frame *interrupted,
                  const struct frame *handler)
{
    const struct arch *arch = stack->guest->arch;
    uint64_t sp = handler->registers[arch->sp], start, size;
    struct activation *trampoline = chain_push(stack->chain, interrupted);
    trampoline->signal_sp = sp;
    trampoline->copied = ALL_REGISTERS;
    trampoline->approach = stack->approach;
    trampoline->approach.paused -= (uint32_t)stack->now;
    stack->approach = (struct approach){0};
    FOR_EACH_REGISTER (index, arch->callee_saved | REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) |
                                  REGISTER_BIT(arch->link))
        activation_add_slot(trampoline, (int)index, sp + arch_signal_slot(arch, (int)index),
                            interrupted->registers[index]);

    if (guest_signal_stack(stack->guest, sp, &start, &size) && sp - start < size &&
        interrupted->registers[arch->sp] - start >= size)
        chain_enter_stack(stack->chain, sp, start + size);
    else
        chain_follow_sp(stack->chain, sp, SP_ADJUSTED);
    if (is_about_to_call_handler(stack->guest, handler))
        return;
    struct frame *caller = &chain_push(stack->chain, handler)->caller;
    caller->kind = FRAME_TRAMPOLINE;
    caller->registers[arch->pc] = handler->registers[arch->link];
}
