/*
 * A true frame has the registers of its call, but its caller gets those back only if the callee
 * preserves them. Go's functions overwrite x19 and never restore it. Their rows then don't give the
 * caller's x19, and aren't wrong. The rule: a register is preserved unless it differs when the
 * frame is left. A frame may never be left, so one that differs at a call, and was not seen to be
 * saved, is in doubt until then. A function that switches context preserves nothing.
 */
#include "harness/capture/shadow_parts.h"

static uint64_t differing(const struct activation *top, const struct frame *now, uint64_t registers)
{
    uint64_t found = 0;
    FOR_EACH_REGISTER (index, registers & top->caller.valid & now->valid)
        found |= (uint64_t)(now->registers[index] != top->caller.registers[index]) << index;
    return found;
}

void preserved_doubt(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct activation *top = chain_top(stack->chain);
    if (!top)
        return;
    uint64_t unseen = (arch->callee_saved | arch->saved_floats) & ~top->saved;
    uint64_t changed = differing(top, now, unseen & ~top->amendment.changed);
    top->doubted |= changed;
    if (changed)
        audit_amend(stack, stack->chain->depth - 1, (struct amendment){.changed = changed});
}

void preserved_abandon(struct shadow_stack *stack)
{
    const struct arch *arch = stack->guest->arch;
    uint64_t all = arch->callee_saved | arch->saved_floats | REGISTER_BIT(arch->sp);
    if (!stack->chain->depth)
        return;
    chain_top(stack->chain)->doubted = 0;
    audit_amend(stack, stack->chain->depth - 1, (struct amendment){.changed = all});
}

void preserved_settle(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct activation *top = chain_top(stack->chain);
    if (!top)
        return;
    uint64_t changed =
        differing(top, now, arch->callee_saved | arch->saved_floats | REGISTER_BIT(arch->sp));
    struct amendment amendment = {.changed = changed, .restored = top->doubted & ~changed};
    top->doubted = 0;
    if (changed & ~top->amendment.changed || amendment.restored)
        audit_amend(stack, stack->chain->depth - 1, amendment);
}
