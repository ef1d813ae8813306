#include "harness/capture/gdb/single_step.h"

#include <inttypes.h>

/* If an unknown instruction does jump, the truth is lost there in any case. */
static bool stays_in_line(const struct instruction *instruction)
{
    return instruction->class == INSTRUCTION_PLAIN || instruction->class == INSTRUCTION_TRAP ||
           instruction->class == INSTRUCTION_UNKNOWN;
}

static bool find_target(const struct remote *remote, const struct instruction *jump,
                        uint64_t *target)
{
    const struct arch *arch = remote->arch;
    if (!jump->direct && jump->target_base == NO_REGISTER)
        return false;
    *target = jump->target + (jump->direct ? 0 : remote->registers.values[jump->target_base]);
    *target = arch_wrap(arch, *target) & -(uint64_t)arch->instruction_alignment;
    return true;
}

/*
 * A breakpoint on the instruction itself stops the thread before it has run. That comes to the same
 * for `j .`, but a conditional branch to itself has to be let fall through.
 */
static void step_by_breakpoints(struct remote *remote, const struct instruction *next)
{
    uint64_t stops[2], target;
    size_t count = 0;
    bool jumps = !stays_in_line(next);
    if (jumps && !find_target(remote, next, &target))
        return (void)connection_fail(&remote->connection, STATUS_BAD_INPUT,
                                     "the instruction at %#" PRIx64 " can't be stepped by "
                                     "breakpoints, since it isn't known where it leads",
                                     next->address);
    if (!jumps || next->conditional)
        stops[count++] = instruction_end(next);
    if (jumps && (target != next->address || !next->conditional))
        stops[count++] = target;
    run_guest(remote, (struct run){stops, count, .signal = 0});
}

void single_step(struct remote *remote, const struct instruction *next)
{
    if (remote->can_step)
        run_guest(remote, (struct run){.single_step = true});
    else if (next)
        step_by_breakpoints(remote, next);
    else /* It faults at once. */
        run_guest(remote, (struct run){0});
    /* QEMU doesn't say whether a trap was the step's own, but it leaves the pc where it was. */
    if (remote->is_qemu && next && remote_pc(remote) == next->address && stays_in_line(next))
        remote->stop.guests_trap = true;
}
