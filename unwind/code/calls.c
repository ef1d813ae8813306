#include "unwind/code/calls.h"

#define MAX_HELPER_LENGTH 48

static bool run_helper(struct machine *machine, uint64_t entry)
{
    struct program *program = machine->setting->program;
    struct machine helper;
    struct instruction next;
    machine_assign(&helper, machine);
    helper.pc = entry;
    for (int i = 0; i < MAX_HELPER_LENGTH && program_decode(program, helper.pc, &next); i++) {
        machine_execute(&helper, &next);
        if (next.conditional)
            return false;
        if (next.class == INSTRUCTION_RETURN) {
            helper.pc = machine->pc;
            machine_assign(machine, &helper);
            return true;
        }
        if (next.class == INSTRUCTION_BRANCH)
            helper.pc = next.target;
        else if (next.class != INSTRUCTION_PLAIN)
            return false;
    }
    return false;
}

/*
 * An outliner takes any run of instructions, even from a prologue. An ordinary function soon
 * branches, or pushes, or stores its link.
 */
static bool is_outlined_frame_work(const struct machine *machine, uint64_t address)
{
    const struct arch *arch = machine->arch;
    const uint64_t kept = layout_registers(arch);
    struct instruction next;
    const struct transfer *transfer = &next.transfer;
    uint64_t touched = 0;
    for (int i = 0;
         i < MAX_HELPER_LENGTH && program_decode(machine->setting->program, address, &next);
         i++, address += next.size) {
        if (next.class != INSTRUCTION_PLAIN)
            return next.class == INSTRUCTION_RETURN && touched & kept;
        touched |= next.vague ? 0 : next.writes & ~arch->saved_floats;
        for (int j = 0; transfer->base == arch->sp && j < transfer->count; j++)
            touched |=
                transfer->registers[j] == NO_REGISTER ? 0 : REGISTER_BIT(transfer->registers[j]);
        touched |= transfer->floats[0] ? REGISTER_BIT(transfer->floats[0]) : 0;
        if (touched >> arch->link & 1 || (transfer->store && next.writes >> arch->sp & 1))
            return false;
    }
    return false;
}

/* An ordinary function starts by making room, or by something other than a save or a restore. */
static bool is_helper(const struct machine *machine, const struct instruction *call, uint64_t entry)
{
    const struct arch *arch = machine->arch;
    struct instruction first;
    const struct transfer *transfer = &first.transfer;
    if (call->link != arch->link || is_outlined_frame_work(machine, entry))
        return true;
    if (!program_decode(machine->setting->program, entry, &first) || transfer->offset >= 0 ||
        first.sum.destination != NO_REGISTER)
        return false;
    return transfer->floats[0] || (transfer->count == 1 && transfer->registers[0] != NO_REGISTER &&
                                   arch->callee_saved >> transfer->registers[0] & 1);
}

bool machine_pass_call(struct machine *machine, const struct instruction *call, uint64_t target)
{
    const struct arch *arch = machine->arch;
    if (target && !call->conditional && is_helper(machine, call, target) &&
        run_helper(machine, target))
        return false;
    /* One that is called through another register needn't keep to the ABI at all. */
    uint64_t kept = call->link == arch->link ? layout_registers(arch) : 0;
    machine_overwrite(machine, ~kept, true);
    /* Should the path run on into another function, what that saves must hide its slot's bytes. */
    if (machine->setting->frame)
        machine->registers[arch->link] = UNKNOWN_VALUE;
    machine->called = true;
    return true;
}
