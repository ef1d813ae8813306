/*
 * Three kinds of evidence, the surest first:
 *
 *  1. A path from here to a return. Running it leaves the caller's registers.
 *  2. A path from the function's entry to here, which shows where it put them. This serves code
 *     that never returns, or that leaves by a jump.
 *  3. A path to a computed jump that can only be a tail call, and not a jump table's.
 */
#include "unwind/assist/code.h"

#include "unwind/assist/paths.h"
#include "unwind/assist/signal_frame.h"

enum {
    MAX_READS = 1024,
    MAX_STUB_SIZE = 48,
    MAX_TRAMPOLINE_DISTANCE = 1 << 20,
};

struct inquiry {
    struct program *program;
    const struct frame *frame;
    bool has_function;
    struct function function;
    struct machine here;
    struct deduction *out;
    int reads_left;
    bool had_candidate; /* the code gave a caller, whatever the data then said */
    bool has_tail_jump, tail_jump_released;
    struct deduction tail_jump;
};

/* Reading the symbols is slow, and a path that returns without a call needs none. */
static const struct function *function_of(struct inquiry *inquiry)
{
    const struct frame *frame = inquiry->frame;
    if (!inquiry->has_function)
        inquiry->function = program_function(
            inquiry->program, frame_place(frame->kind, frame->registers[inquiry->here.arch->pc]));
    inquiry->has_function = true;
    return &inquiry->function;
}

bool is_return_address(struct program *program, uint64_t address)
{
    struct instruction call;
    int64_t popped;
    return program_call_before(program, address, &call) ||
           in_trampoline(program, FRAME_CALLER, address, &popped);
}

/* makecontext() and its like plant the entry of a function as a return address. */
static bool is_credible(struct inquiry *inquiry, struct deduction *deduction)
{
    struct program *program = inquiry->program;
    const struct arch *arch = program->arch;
    struct value *pc = &deduction->registers[arch->pc], sp = deduction->registers[arch->sp];
    inquiry->had_candidate |= pc->origin == ORIGIN_SLOT || pc->known ||
                              (pc->origin == ORIGIN_REGISTER && pc->root != arch->link);
    if (!pc->known || !sp.known || sp.foreign || --inquiry->reads_left < 0)
        return false;
    pc->number = frame_strip(arch, inquiry->frame, pc->number);
    return is_return_address(program, pc->number) ||
           (pc->number && program_function(program, pc->number).start == pc->number);
}

static bool conclude(struct inquiry *inquiry, const struct machine *machine, int link,
                     struct deduction *deduction)
{
    memcpy(deduction->registers, machine->registers, sizeof(deduction->registers));
    deduction->registers[machine->arch->pc] = machine->registers[link];
    return is_credible(inquiry, deduction);
}

/* What lies after a call that never returns is data, or another function. */
static enum path_choice stay_in_function(void *data, const struct machine *machine,
                                         const struct instruction *instruction)
{
    struct inquiry *inquiry = data;
    bool after_call = machine->called || inquiry->frame->kind == FRAME_CALLER;
    bool has_link = machine->registers[machine->arch->link].known;
    (void)instruction;
    return after_call && !has_link && machine->pc == function_of(inquiry)->end ? PATH_ABANDON
                                                                               : PATH_GO_ON;
}

/* riscv64's `jr t0` is a return only if a call has linked t0. */
static bool is_return(struct inquiry *inquiry, const struct machine *machine,
                      const struct instruction *instruction)
{
    struct instruction call;
    if (instruction->link == machine->arch->link)
        return true;
    return instruction->class == INSTRUCTION_RETURN && instruction->link != NO_REGISTER &&
           program_call_before(inquiry->program, machine->registers[instruction->link].number,
                               &call) &&
           call.link == instruction->link;
}

static bool on_leaving(void *data, const struct machine *machine,
                       const struct instruction *instruction)
{
    struct inquiry *inquiry = data;
    int link = machine->arch->link;
    if (is_return(inquiry, machine, instruction))
        return conclude(inquiry, machine, instruction->link, inquiry->out);
    if (!inquiry->has_tail_jump && conclude(inquiry, machine, link, &inquiry->tail_jump)) {
        inquiry->has_tail_jump = true;
        inquiry->tail_jump_released = machine->released;
    }
    return false;
}

static bool run_to_return(struct inquiry *inquiry)
{
    const struct path_visitor visitor = {stay_in_function, on_leaving, inquiry};
    return follow_paths(inquiry->program, &inquiry->here, &visitor);
}

static bool is_on_stack(const struct machine *traced, struct value value)
{
    return value.origin == ORIGIN_REGISTER && value.root == traced->arch->sp;
}

/* The sp at the function's entry, from a register that is at a known distance from it. */
static struct value entry_sp(const struct inquiry *inquiry, const struct machine *traced)
{
    const struct arch *arch = traced->arch;
    const struct machine *here = &inquiry->here;
    /* The frame register first: another path may have moved sp, as alloca() does. */
    const int bases[] = {arch->frame_record.pointer, arch->sp, arch->fp};
    bool has_record = inquiry->frame->kind == FRAME_CALLER;
    for (size_t i = !has_record; i < G_N_ELEMENTS(bases); i++)
        if (is_on_stack(traced, traced->registers[bases[i]]) && here->registers[bases[i]].known)
            return machine_add(here, here->registers[bases[i]],
                               -traced->registers[bases[i]].offset);
    return (struct value){0};
}

/* A slot is surer than a register, which another path to here may have changed. */
static struct value entry_value(const struct inquiry *inquiry, const struct machine *traced,
                                struct value sp, int index)
{
    const struct machine *here = &inquiry->here;
    uint64_t lowest = here->registers[here->arch->sp].number - here->arch->red_zone;
    for (const struct store *store = traced->stores; store < traced->stores + traced->store_count;
         store++) {
        if (!value_is_initial(store->value, index) || !is_on_stack(traced, store->address))
            continue;
        struct value slot = machine_add(here, sp, store->address.offset);
        if (slot.number >= lowest)
            return machine_load(here, slot);
    }
    if (value_is_initial(traced->registers[index], index))
        return here->registers[index];
    for (int i = 0; i < here->arch->register_count; i++)
        if (value_is_initial(traced->registers[i], index))
            return here->registers[i];
    return (struct value){0};
}

static enum path_choice on_arriving(void *data, const struct machine *traced,
                                    const struct instruction *instruction)
{
    struct inquiry *inquiry = data;
    const struct arch *arch = traced->arch;
    const struct function *function = function_of(inquiry);
    bool arrived = inquiry->frame->kind == FRAME_CALLER
                       ? instruction && instruction_end(instruction) == inquiry->here.pc
                       : traced->pc == inquiry->here.pc;
    if (!arrived)
        return function->end && traced->pc == function->end ? PATH_ABANDON : PATH_GO_ON;

    struct value sp = entry_sp(inquiry, traced), *registers = inquiry->out->registers;
    *inquiry->out = (struct deduction){0};
    registers[arch->sp] = sp;
    registers[arch->pc] = entry_value(inquiry, traced, sp, arch->link);
    FOR_EACH_REGISTER (index, arch->callee_saved)
        registers[index] = entry_value(inquiry, traced, sp, (int)index);
    return is_credible(inquiry, inquiry->out) ? PATH_FOUND : PATH_ABANDON;
}

static bool trace_from(struct inquiry *inquiry, uint64_t entry)
{
    const struct arch *arch = inquiry->program->arch;
    const struct path_visitor visitor = {on_arriving, NULL, inquiry};
    /* Stand-ins, far enough apart that what is stored through one isn't loaded through another. */
    struct frame frame = {.valid = ALL_REGISTERS};
    for (int i = 0; i < MAX_REGISTERS; i++)
        frame.registers[i] = (uint64_t)(i + 1) << (8 * arch->word_size - 6);
    frame.registers[arch->pc] = entry;
    struct machine traced;
    machine_start(&traced, arch, &frame, NULL, NULL);
    return follow_paths(inquiry->program, &traced, &visitor);
}

/* With no symbol, the call that set the link register may still name the entry. */
static bool trace_from_entry(struct inquiry *inquiry)
{
    const struct arch *arch = inquiry->program->arch;
    struct value link = inquiry->here.registers[arch->link];
    struct instruction call;
    if (function_of(inquiry)->end)
        return !function_of(inquiry)->fragment && trace_from(inquiry, function_of(inquiry)->start);
    return link.known &&
           program_call_before(inquiry->program, frame_strip(arch, inquiry->frame, link.number),
                               &call) &&
           call.direct && trace_from(inquiry, call.target);
}

/*
 * A stub is a short run that nothing falls into, and that leaves sp alone. The jump through a table
 * comes after a test of the index or after a prologue.
 */
static bool is_in_unnamed_stub(struct inquiry *inquiry)
{
    const struct arch *arch = inquiry->program->arch;
    struct instruction before;
    if (function_of(inquiry)->end || inquiry->frame->kind != FRAME_INTERRUPTED ||
        !value_is_initial(inquiry->tail_jump.registers[arch->sp], arch->sp))
        return false;
    /* The only code that compilers put on the stack is the trampoline of a nested function. */
    if (inquiry->here.pc - inquiry->here.registers[arch->sp].number < MAX_TRAMPOLINE_DISTANCE &&
        !program_module(inquiry->program, inquiry->here.pc))
        return true;
    for (uint64_t back = 4; back <= MAX_STUB_SIZE; back += 4) {
        if (!program_decode(inquiry->program, inquiry->here.pc - back, &before))
            return true;
        if (before.class == INSTRUCTION_CALL || before.writes >> arch->sp & 1)
            return false;
        if (before.class != INSTRUCTION_PLAIN && before.class != INSTRUCTION_JUMP)
            return !before.conditional;
        if (before.class == INSTRUCTION_JUMP && !before.conditional)
            return true;
    }
    return false;
}

static bool take_tail_jump(struct inquiry *inquiry)
{
    if (!inquiry->has_tail_jump ||
        !(inquiry->tail_jump_released || function_of(inquiry)->stub || is_in_unnamed_stub(inquiry)))
        return false;
    *inquiry->out = inquiry->tail_jump;
    return true;
}

/* A pc with no code behind it was reached by a call through a bad pointer, if one set the link. */
static bool is_wild_call(struct inquiry *inquiry)
{
    struct program *program = inquiry->program;
    struct instruction instruction;
    const uint64_t never_mapped = 4096;
    return inquiry->frame->kind == FRAME_INTERRUPTED && inquiry->here.pc < never_mapped &&
           !program_decode(program, inquiry->here.pc, &instruction) &&
           conclude(inquiry, &inquiry->here, program->arch->link, inquiry->out);
}

/* The outermost frame often has no CFI, and every walk comes to it. */
static bool may_be_dead_end(const struct program *program, const struct frame *frame)
{
    return frame->kind == FRAME_CALLER && !frame_has(frame, program->arch->link) &&
           frame_has(frame, program->arch->fp) &&
           program_module(program, frame->registers[program->arch->pc]);
}

bool is_dead_end(const struct program *program, const struct frame *frame)
{
    return program->dead_ends && may_be_dead_end(program, frame) &&
           g_hash_table_contains(program->dead_ends,
                                 GSIZE_TO_POINTER(frame->registers[program->arch->pc]));
}

bool deduce_caller(struct program *program, const struct frame *frame, struct deduction *out)
{
    const struct arch *arch = program->arch;
    uint64_t pc = frame->registers[arch->pc];
    if (is_dead_end(program, frame))
        return false;
    struct inquiry inquiry = {program, frame, .out = out, .reads_left = MAX_READS};
    machine_start(&inquiry.here, arch, frame, program->walk, &inquiry.reads_left);
    if (is_wild_call(&inquiry) || run_to_return(&inquiry) || trace_from_entry(&inquiry) ||
        take_tail_jump(&inquiry))
        return true;
    if (!inquiry.had_candidate && may_be_dead_end(program, frame)) {
        if (!program->dead_ends)
            program->dead_ends = g_hash_table_new(NULL, NULL);
        g_hash_table_add(program->dead_ends, GSIZE_TO_POINTER(pc));
    }
    return false;
}
