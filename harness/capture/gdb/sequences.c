#include "harness/capture/gdb/sequences.h"

#include "harness/capture/gdb/run.h"

void sequence_reset(struct sequence *sequence)
{
    g_clear_pointer(&sequence->at_load, g_free);
    sequence->length = 0;
}

static bool is_in_path(const struct sequence *sequence, uint64_t address)
{
    for (size_t i = 0; i < sequence->length; i++)
        if (sequence->path[i].address == address)
            return true;
    return false;
}

static bool run_out_of_path(const struct sequence *sequence, struct remote *remote)
{
    uint64_t exits[2 * MAX_SEQUENCE_LENGTH];
    size_t count = 0;
    for (size_t i = 0; i < sequence->length; i++) {
        const struct instruction *one = &sequence->path[i];
        if ((!one->direct || one->conditional) && !is_in_path(sequence, instruction_end(one)))
            exits[count++] = instruction_end(one);
        if (one->direct && !is_in_path(sequence, one->target))
            exits[count++] = one->target;
    }
    return run_guest(remote, (struct run){exits, count, .signal = 0});
}

/*
 * The run counts only if it leaves by way of `last`. If a signal comes first, or memory has changed
 * so that it leaves elsewhere, the registers are put back. Returns false if `last` is still to run.
 */
static bool run_again(struct sequence *sequence, struct remote *remote,
                      const struct instruction *last)
{
    g_autofree char *at_last = g_strdup(remote->registers.text);
    if (sequence->at_load)
        remote_restore_registers(remote, sequence->at_load);
    if (!run_out_of_path(sequence, remote))
        return true;
    uint64_t pc = remote_pc(remote);
    if (pc == instruction_end(last) || (last->direct && pc == last->target))
        return true;
    remote_restore_registers(remote, at_last);
    return remote_signal(remote);
}

static bool may_repeat(const struct sequence *sequence, const struct instruction *next)
{
    return !sequence->at_load && next->class == INSTRUCTION_BRANCH && next->conditional &&
           is_in_path(sequence, next->address);
}

uint64_t sequence_writes(const struct sequence *sequence, const struct instruction *next)
{
    uint64_t writes = 0;
    if (next->store_exclusive || may_repeat(sequence, next))
        for (size_t i = 0; i < sequence->length; i++)
            writes |= sequence->path[i].writes;
    return writes;
}

static bool only_changes_registers(const struct instruction *instruction)
{
    return instruction->class == INSTRUCTION_BRANCH ||
           (instruction->class == INSTRUCTION_PLAIN && !instruction->transfer.store &&
            !instruction->bulk_store && !instruction->store_exclusive);
}

bool sequence_advance(struct sequence *sequence, struct memory_map *map,
                      const struct instruction *next)
{
    bool closes = sequence->at_load && next->store_exclusive;
    bool repeats = may_repeat(sequence, next);
    if (next->load_exclusive) {
        sequence_reset(sequence);
        sequence->at_load = g_strdup(map->remote->registers.text);
    } else if (sequence->length == MAX_SEQUENCE_LENGTH ||
               !(closes || only_changes_registers(next)) ||
               !(sequence->at_load || memory_map_in_vdso(map, next->address))) {
        sequence_reset(sequence);
        return false;
    }
    if (!is_in_path(sequence, next->address))
        sequence->path[sequence->length++] = *next;
    bool done = (closes || repeats) && run_again(sequence, map->remote, next);
    if (closes || done)
        sequence_reset(sequence);
    return done;
}
