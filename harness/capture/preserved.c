/*
 * A true frame has the registers of its call, but its caller gets those back only if the callee
 * preserves them. Go's functions overwrite x19 and never restore it. Their rows then don't give the
 * caller's x19, and aren't wrong. Nor does it prove anything that x19 is the same at the return,
 * since the last call may have left the same value.
 *
 * The rule: a register is preserved if it is stored or copied before it is first overwritten, and
 * is the same when the frame is left. A function that switches context preserves nothing.
 */
#include "harness/capture/shadow_parts.h"

static uint64_t preservable(const struct arch *arch)
{
    return arch->callee_saved | arch->saved_floats;
}

static uint64_t differing(const struct activation *top, const struct frame *now, uint64_t registers)
{
    uint64_t found = 0;
    FOR_EACH_REGISTER (index, registers & top->caller.valid & now->valid)
        found |= (uint64_t)(now->registers[index] != top->caller.registers[index]) << index;
    return found;
}

static void give_up(struct shadow_stack *stack, size_t index, uint64_t registers)
{
    if (registers & ~stack->chain->activations[index].amendment.unkept)
        audit_amend(stack, index, (struct amendment){.unkept = registers});
}

static void overwrite(struct shadow_stack *stack, size_t index, uint64_t registers)
{
    struct activation *activation = &stack->chain->activations[index];
    give_up(stack, index, registers & ~activation->copied & ~activation->overwritten);
    activation->overwritten |= registers;
}

static uint64_t bit_of(int index)
{
    return index == NO_REGISTER ? 0 : REGISTER_BIT(index);
}

void preserved_step(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    const struct transfer *transfer = &done->transfer;
    struct activation *top = chain_top(stack->chain);
    if (!top)
        return;
    if (transfer->store) {
        top->copied |= bit_of(transfer->other_general);
        for (int i = 0; i < transfer->count; i++)
            top->copied |= bit_of(transfer->registers[i]);
        if (transfer->preserved[0] != NO_REGISTER || transfer->preserved[1] != NO_REGISTER)
            top->copied |= arch->saved_floats;
    }
    if (done->sum.destination != NO_REGISTER && done->sum.destination != done->sum.source)
        top->copied |= bit_of(done->sum.source);
    uint64_t fresh = done->writes & preservable(arch) & ~top->overwritten;
    uint64_t sure = done->vague ? 0 : fresh & arch->callee_saved;
    if (fresh)
        overwrite(stack, stack->chain->depth - 1, sure | differing(top, now, fresh));
}

void preserved_abandon(struct shadow_stack *stack)
{
    const struct arch *arch = stack->guest->arch;
    if (!stack->chain->depth)
        return;
    give_up(stack, stack->chain->depth - 1, preservable(arch) | REGISTER_BIT(arch->sp));
    /* When it is resumed, its caller has lost nothing by that. */
    chain_top(stack->chain)->overwritten = 0;
}

void preserved_settle(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    size_t index = stack->chain->depth - 1;
    struct activation *top = &stack->chain->activations[index];
    uint64_t changed = differing(top, now, preservable(arch) | REGISTER_BIT(arch->sp));
    give_up(stack, index, changed);
    if (!index || top->signal_sp)
        return;
    /* A helper may save registers for its caller. What a callee spoils, its caller has spoilt. */
    top[-1].copied |= top->copied & ~top->overwritten;
    overwrite(stack, index - 1,
              (changed | (top->overwritten & top->amendment.unkept)) & preservable(arch));
}
