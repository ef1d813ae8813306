/*
 * Code with no CFI still shows where its caller is. If `ld ra, 8(sp); addi sp, sp, 16; ret` lies
 * ahead, then the return address is at sp + 8 and the caller's sp is sp + 16. These are tried in
 * turn, the most reliable first, and the result must be a plausible return address:
 *
 *  1. A path from here to a return. Running it leaves the caller's registers.
 *  2. A path from the function's entry to here, which shows where it put them. This serves code
 *     that never returns, or that leaves by a jump.
 *  3. A path to a computed jump that can only be a tail call, and not a jump table's.
 */
#include "unwind/assist/code.h"

#include "unwind/assist/paths.h"
#include "unwind/assist/step.h"

enum {
    MAX_READS = 1024,
    MAX_STUB_SIZE = 48,
    MAX_TRAMPOLINE_DISTANCE = 1 << 20,
};

struct analysis {
    struct program *program;
    const struct frame *frame;
    bool has_function;
    struct function function;
    struct machine here;
    struct deduction *out;
    int reads_left;
    bool had_candidate; /* the code gave a caller, even if it wasn't plausible */
    bool has_tail_jump, tail_jump_released;
    struct deduction tail_jump;
};

/* Reading the symbols is slow, and a path that returns without a call needs none. */
static const struct function *function_of(struct analysis *analysis)
{
    const struct frame *frame = analysis->frame;
    if (!analysis->has_function)
        analysis->function = program_function(
            analysis->program, frame_place(frame->kind, frame->registers[analysis->here.arch->pc]));
    analysis->has_function = true;
    return &analysis->function;
}

bool is_return_address(struct program *program, uint64_t address)
{
    struct instruction call;
    int64_t popped;
    return program_call_before(program, address, &call) ||
           in_trampoline(program, FRAME_CALLER, address, &popped);
}

/* makecontext() and its like plant the entry of a function as a return address. */
static bool is_plausible(struct analysis *analysis, struct deduction *deduction)
{
    struct program *program = analysis->program;
    const struct arch *arch = program->arch;
    struct value *pc = &deduction->registers[arch->pc], sp = deduction->registers[arch->sp];
    analysis->had_candidate |= pc->origin == ORIGIN_SLOT || pc->known ||
                               (pc->origin == ORIGIN_REGISTER && pc->root != arch->link);
    if (!pc->known || !sp.known || sp.foreign || --analysis->reads_left < 0)
        return false;
    pc->number = frame_strip(arch, analysis->frame, pc->number);
    return is_return_address(program, pc->number) ||
           (pc->number && program_function(program, pc->number).start == pc->number);
}

static bool conclude(struct analysis *analysis, const struct machine *machine, int link,
                     struct deduction *deduction)
{
    memcpy(deduction->registers, machine->registers, sizeof(deduction->registers));
    deduction->registers[machine->arch->pc] = machine->registers[link];
    return is_plausible(analysis, deduction);
}

/* What lies after a call that never returns is data, or another function. */
static enum path_choice stay_in_function(void *data, const struct machine *machine,
                                         const struct instruction *instruction)
{
    struct analysis *analysis = data;
    bool after_call = machine->called || analysis->frame->kind == FRAME_CALLER;
    bool has_link = machine->registers[machine->arch->link].known;
    (void)instruction;
    return after_call && !has_link && machine->pc == function_of(analysis)->end ? PATH_ABANDON
                                                                                : PATH_GO_ON;
}

/* riscv64's `jr t0` is a return only if a call has linked t0. */
static bool is_return(struct analysis *analysis, const struct machine *machine,
                      const struct instruction *instruction)
{
    struct instruction call;
    if (instruction->link == machine->arch->link)
        return true;
    return instruction->class == INSTRUCTION_RETURN && instruction->link != NO_REGISTER &&
           program_call_before(analysis->program, machine->registers[instruction->link].number,
                               &call) &&
           call.link == instruction->link;
}

static bool on_exit_jump(void *data, const struct machine *machine,
                         const struct instruction *instruction)
{
    struct analysis *analysis = data;
    int link = machine->arch->link;
    if (is_return(analysis, machine, instruction))
        return conclude(analysis, machine, instruction->link, analysis->out);
    if (!analysis->has_tail_jump && conclude(analysis, machine, link, &analysis->tail_jump)) {
        analysis->has_tail_jump = true;
        analysis->tail_jump_released = machine->released;
    }
    return false;
}

static bool run_to_return(struct analysis *analysis)
{
    const struct path_visitor visitor = {stay_in_function, on_exit_jump, analysis};
    return follow_paths(analysis->program, &analysis->here, &visitor);
}

static bool is_on_stack(const struct machine *traced, struct value value)
{
    return value.origin == ORIGIN_REGISTER && value.root == traced->arch->sp;
}

/* The sp at the function's entry, from a register that is at a known distance from it. */
static struct value entry_sp(const struct analysis *analysis, const struct machine *traced)
{
    const struct arch *arch = traced->arch;
    const struct machine *here = &analysis->here;
    /* The frame register first: another path may have moved sp, as alloca() does. */
    const int bases[] = {arch->frame_record.pointer, arch->sp, arch->fp};
    bool has_record = analysis->frame->kind == FRAME_CALLER;
    for (size_t i = !has_record; i < G_N_ELEMENTS(bases); i++)
        if (is_on_stack(traced, traced->registers[bases[i]]) && here->registers[bases[i]].known)
            return machine_add(here, here->registers[bases[i]],
                               -traced->registers[bases[i]].offset);
    return (struct value){0};
}

/* A slot is more reliable than a register, which another path to here may have changed. */
static struct value entry_value(const struct analysis *analysis, const struct machine *traced,
                                struct value sp, int index)
{
    const struct machine *here = &analysis->here;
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

static enum path_choice on_traced_instruction(void *data, const struct machine *traced,
                                              const struct instruction *instruction)
{
    struct analysis *analysis = data;
    const struct arch *arch = traced->arch;
    const struct function *function = function_of(analysis);
    bool arrived = analysis->frame->kind == FRAME_CALLER
                       ? instruction && instruction_end(instruction) == analysis->here.pc
                       : traced->pc == analysis->here.pc;
    if (!arrived)
        return function->end && traced->pc == function->end ? PATH_ABANDON : PATH_GO_ON;

    struct value sp = entry_sp(analysis, traced), *registers = analysis->out->registers;
    *analysis->out = (struct deduction){0};
    registers[arch->sp] = sp;
    registers[arch->pc] = entry_value(analysis, traced, sp, arch->link);
    FOR_EACH_REGISTER (index, arch->callee_saved)
        registers[index] = entry_value(analysis, traced, sp, (int)index);
    return is_plausible(analysis, analysis->out) ? PATH_FOUND : PATH_ABANDON;
}

static bool trace_from(struct analysis *analysis, uint64_t entry)
{
    const struct arch *arch = analysis->program->arch;
    const struct path_visitor visitor = {on_traced_instruction, NULL, analysis};
    /* Made-up values, far enough apart that what is stored through one isn't loaded through
     * another. */
    struct frame frame = {.valid = ALL_REGISTERS};
    for (int i = 0; i < MAX_REGISTERS; i++)
        frame.registers[i] = (uint64_t)(i + 1) << (8 * arch->word_size - 6);
    frame.registers[arch->pc] = entry;
    struct machine traced;
    machine_start(&traced, arch, &frame, NULL, NULL);
    return follow_paths(analysis->program, &traced, &visitor);
}

/* With no symbol, the call that set the link register may still name the entry. */
static bool trace_from_entry(struct analysis *analysis)
{
    const struct arch *arch = analysis->program->arch;
    struct value link = analysis->here.registers[arch->link];
    struct instruction call;
    if (function_of(analysis)->end)
        return !function_of(analysis)->fragment &&
               trace_from(analysis, function_of(analysis)->start);
    return link.known &&
           program_call_before(analysis->program, frame_strip(arch, analysis->frame, link.number),
                               &call) &&
           call.direct && trace_from(analysis, call.target);
}

/*
 * A stub is a short run that nothing falls into, and that leaves sp alone. The jump through a table
 * comes after a test of the index or after a prologue.
 */
static bool is_in_unnamed_stub(struct analysis *analysis)
{
    const struct arch *arch = analysis->program->arch;
    struct instruction before;
    if (function_of(analysis)->end || analysis->frame->kind != FRAME_INTERRUPTED ||
        !value_is_initial(analysis->tail_jump.registers[arch->sp], arch->sp))
        return false;
    /* The only code that compilers put on the stack is the trampoline of a nested function. */
    if (analysis->here.pc - analysis->here.registers[arch->sp].number < MAX_TRAMPOLINE_DISTANCE &&
        !program_module(analysis->program, analysis->here.pc))
        return true;
    for (uint64_t back = 4; back <= MAX_STUB_SIZE; back += 4) {
        if (!program_decode(analysis->program, analysis->here.pc - back, &before))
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

static bool take_tail_jump(struct analysis *analysis)
{
    if (!analysis->has_tail_jump || !(analysis->tail_jump_released || function_of(analysis)->stub ||
                                      is_in_unnamed_stub(analysis)))
        return false;
    *analysis->out = analysis->tail_jump;
    return true;
}

/* A pc with no code behind it was reached by a call through a bad pointer, if one set the link. */
static bool is_call_to_unmapped(struct analysis *analysis)
{
    struct program *program = analysis->program;
    struct instruction instruction;
    const uint64_t never_mapped = 4096;
    return analysis->frame->kind == FRAME_INTERRUPTED && analysis->here.pc < never_mapped &&
           !program_decode(program, analysis->here.pc, &instruction) &&
           conclude(analysis, &analysis->here, program->arch->link, analysis->out);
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
    struct analysis analysis = {program, frame, .out = out, .reads_left = MAX_READS};
    machine_start(&analysis.here, arch, frame, program->walk, &analysis.reads_left);
    if (is_call_to_unmapped(&analysis) || run_to_return(&analysis) || trace_from_entry(&analysis) ||
        take_tail_jump(&analysis))
        return true;
    if (!analysis.had_candidate && may_be_dead_end(program, frame)) {
        if (!program->dead_ends)
            program->dead_ends = g_hash_table_new(NULL, NULL);
        g_hash_table_add(program->dead_ends, GSIZE_TO_POINTER(pc));
    }
    return false;
}
