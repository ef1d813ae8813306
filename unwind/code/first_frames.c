/*
 * After `svc` in clone(), parent and child run the same instructions, and one row can't be right
 * for both. The child has a new stack with nothing on it, and only its result of 0 tells it apart.
 */
#include "unwind/code/first_frames.h"

#include "unwind/code/part.h"
#include "unwind/code/proof.h"

enum {
    MAX_DISTANCE = 256, /* from the entry: both kinds of function are short */
    CLONE3 = 435,       /* on every architecture */
};

static bool is_programs_entry(struct program *program, uint64_t place)
{
    const struct sw_module *module = program_module(program, place);
    const struct elf_file *file = program_file(program, module);
    return file && place - module->bias - file->code_entry < MAX_DISTANCE &&
           !elf_file_is_library(file) &&
           program_entry(program, place) == module->bias + file->code_entry;
}

/* fork() and vfork() are clones too, with no stack or with the same one. */
static bool clones_onto_new_stack(const struct machine *machine)
{
    const struct syscall_abi *abi = &machine->arch->syscall;
    struct value number = machine->registers[abi->number],
                 stack = machine->registers[abi->arguments[1]];
    return value_is_number(number) &&
           (number.offset == CLONE3 || (number.offset == abi->clone && !value_is_number(stack) &&
                                        !machine_is_on_stack(machine, stack)));
}

/* With no FDE it takes the symbols to find the entry, and this is far quicker than reading them. */
static bool may_follow_syscall(struct program *program, uint64_t pc)
{
    const unsigned step = program->arch->instruction_alignment;
    struct instruction before;
    uint64_t start, end;
    if (program_fde(program, pc, &start, &end))
        return true;
    for (uint64_t back = step; back <= MAX_DISTANCE && program_module(program, pc - back);
         back += step)
        if (program_decode(program, pc - back, &before) && before.class == INSTRUCTION_SYSCALL)
            return true;
    return false;
}

static bool follows_clone(struct program *program, uint64_t pc)
{
    uint64_t entry = may_follow_syscall(program, pc) ? program_entry(program, pc) : 0;
    struct setting setting = setting_new(program, NULL);
    struct machine machine;
    struct instruction next;
    bool cloned = false;
    if (!entry || pc - entry > MAX_DISTANCE)
        return false;
    for (machine_start(&machine, &setting, entry); machine.pc < pc;
         machine_execute(&machine, &next)) {
        if (!program_decode(program, machine.pc, &next) || next.class == INSTRUCTION_CALL)
            return false;
        if (next.class == INSTRUCTION_SYSCALL)
            cloned = clones_onto_new_stack(&machine);
        else if (next.writes >> program->arch->syscall.result & 1)
            cloned = false;
    }
    return cloned;
}

enum firstness firstness_at(struct program *program, enum frame_kind kind, uint64_t pc)
{
    if (is_programs_entry(program, frame_place(kind, pc)))
        return ALWAYS_FIRST;
    return kind == FRAME_INTERRUPTED && follows_clone(program, pc) ? FIRST_IN_CHILD : NEVER_FIRST;
}

bool is_first_frame(struct program *program, const struct frame *frame)
{
    const struct arch *arch = program->arch;
    uint64_t pc = frame->registers[arch->pc];
    int result = arch->syscall.result;
    return is_programs_entry(program, frame_place(frame->kind, pc)) ||
           (frame->kind == FRAME_INTERRUPTED && frame_has(frame, result) &&
            !frame->registers[result] && follows_clone(program, pc));
}
