/*
 * An sp doesn't always identify a chain. Go grows a stack by copying it elsewhere, and some
 * coroutine libraries run every coroutine on one stack, and copy its bytes out and back. The rule:
 * a stack is a chain's if the return addresses that its functions saved lie in it, each at the same
 * distance from where it was saved. The bytes only choose among chains that execution has made.
 */
#include "harness/capture/stack_copy.h"

/* The index of the stack on which the activation at this index was made. */
static unsigned stack_of(const struct chain *chain, size_t index)
{
    unsigned i = chain->stacks->len - 1;
    while (g_array_index(chain->stacks, struct stack, i).depth > index)
        i--;
    return i;
}

/* Returns false if the activation's return address isn't where it should be. */
static bool fit_slots(struct fit *fit, const struct activation *activation,
                      const struct guest *guest, uint64_t distance)
{
    for (unsigned i = 0; i < activation->slot_count; i++) {
        const struct slot *slot = &activation->slots[i];
        uint64_t found;
        if (!guest_word(guest, slot->address + distance, &found))
            return false;
        if (activation->slot_registers[i] != guest->arch->pc)
            fit->misses += found != slot->value && found != slot->value + distance;
        else if (found == slot->value)
            fit->proofs++;
        else
            return false;
    }
    return true;
}

struct fit chain_fit(const struct chain *chain, const struct guest *guest, size_t depth,
                     uint64_t distance, const struct frame *now)
{
    const struct arch *arch = guest->arch;
    size_t first = g_array_index(chain->stacks, struct stack, stack_of(chain, depth)).depth;
    struct fit fit = {.possible = true, .whole = true};
    if (depth > first && !(chain->activations[depth - 1].saved >> arch->pc & 1))
        fit.misses += chain->activations[depth - 1].caller.registers[arch->pc] !=
                      frame_strip(arch, now, now->registers[arch->link]);
    for (size_t i = depth; i > first && fit.whole; i--) {
        fit.whole = fit_slots(&fit, &chain->activations[i - 1], guest, distance);
        fit.possible = fit.whole || (distance && i < chain->window_depth);
    }
    return fit;
}

/* Some guests adjust saved pointers into the old stack and some don't, so each one is looked at. */
static void move_activation(struct activation *activation, const struct guest *guest,
                            uint64_t distance, const struct frame *callee)
{
    const struct arch *arch = guest->arch;
    uint64_t *registers = activation->caller.registers, found;
    FOR_EACH_REGISTER (index, arch->callee_saved & ~activation->saved)
        if (callee->registers[index] == registers[index] + distance)
            registers[index] += distance;
    for (unsigned i = 0; i < activation->slot_count; i++) {
        struct slot *slot = &activation->slots[i];
        int index = (int)activation->slot_registers[i];
        slot->address += distance;
        if (index != arch->sp && guest_word(guest, slot->address, &found) &&
            found == slot->value + distance)
            registers[index] = slot->value = found;
    }
    registers[arch->sp] += distance;
    activation->signal_sp += activation->signal_sp ? distance : 0;
}

void chain_move(struct chain *chain, const struct guest *guest, const struct frame *now)
{
    int sp = guest->arch->sp;
    uint64_t distance = now->registers[sp] - chain_top(chain)->caller.registers[sp];
    chain->whole &= chain_fit(chain, guest, chain->depth - 1, distance, now).whole;
    unsigned index = stack_of(chain, chain->depth - 1);
    struct stack old = g_array_index(chain->stacks, struct stack, index), new = old;
    new.top += distance;
    new.sp = now->registers[sp];
    old.sp = new.sp - distance;
    bool old_is_used = false;
    for (size_t i = chain->depth; i-- > old.depth; now = &chain->activations[i].caller) {
        move_activation(&chain->activations[i], guest, distance, now);
        old_is_used |=
            chain->activations[i].caller.registers[guest->arch->fp] - old.sp < old.top - old.sp;
    }
    /* While a frame pointer still leads into the old stack, snapshots hold that too. */
    while (index && g_array_index(chain->stacks, struct stack, index - 1).depth == old.depth)
        index--;
    g_array_set_size(chain->stacks, index);
    if (old_is_used)
        g_array_append_val(chain->stacks, old);
    g_array_append_val(chain->stacks, new);
    chain->unchanged = MIN(chain->unchanged, old.depth);
    chain->stacks_changed = true;
}
