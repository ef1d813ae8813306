/*
 * Code with no CFI still shows where its caller is. If `ld ra, 8(sp); addi sp, sp, 16; ret` lies
 * ahead, then the return address is at sp + 8 and the caller's sp is sp + 16. These are tried in
 * turn, the most reliable first, and the result must be a plausible return address:
 *
 *  1. A path from here to a return. Running it leaves the caller's registers.
 *  2. The paths from the function's entry to here, which show where it put them. This serves code
 *     that never returns, or that leaves by a jump.
 *  3. A path to a computed jump that can only be a tail call, and not a jump table's.
 */
#include "unwind/code/deduction.h"

#include "unwind/code/calls.h"
#include "unwind/code/paths.h"
#include "unwind/code/proof.h"
#include "unwind/code/trampolines.h"

enum {
    MAX_STUB_SIZE = 48,
    MAX_PROLOGUE_LENGTH = 32,
    MAX_TRAMPOLINE_DISTANCE = 1 << 20,
};

struct analysis {
    struct program *program;
    const struct frame *frame;
    bool has_function;
    struct function function;
    struct setting setting;
    uint64_t pc;
    struct deduction *out;
    bool had_candidate; /* the code gave a caller, even if it wasn't plausible */
    bool has_tail_jump, tail_jump_released;
    struct deduction tail_jump;
};

/* Reading the symbols is slow, and a path that returns without a call needs none. */
static const struct function *function_of(struct analysis *analysis)
{
    const struct frame *frame = analysis->frame;
    if (!analysis->has_function)
        analysis->function =
            program_function(analysis->program, frame_place(frame->kind, analysis->pc));
    analysis->has_function = true;
    return &analysis->function;
}

/* ppc64's makecontext() branches over some code with `bcl`, and plants the link that this leaves.
 */
static bool is_linked_over(struct program *program, uint64_t address)
{
    struct instruction branch;
    return program_decode(program, address - program->arch->instruction_alignment, &branch) &&
           branch.class == INSTRUCTION_BRANCH && branch.writes >> program->arch->link & 1 &&
           instruction_end(&branch) == address && branch.target > address + MAX_INSTRUCTION_SIZE;
}

bool is_return_address(struct program *program, uint64_t address)
{
    struct instruction call;
    int64_t popped;
    return program_call_before(program, address, &call) ||
           in_trampoline(program, FRAME_CALLER, address, &popped) ||
           is_linked_over(program, address);
}

/*
 * Registers that calls don't preserve keep their values, since the caller's row may need one: a
 * ppc64 function has its return address in r0 while a helper saves it.
 */
static bool measure(struct setting *setting, struct deduction *deduction)
{
    const struct arch *arch = setting->program->arch;
    struct frame *caller = &deduction->caller;
    *caller = *setting->frame;
    caller->kind = FRAME_CALLER;
    FOR_EACH_REGISTER (index, reported_registers(arch)) {
        uint64_t number = 0;
        bool known = (layout_registers(arch) >> index & 1 || (int)index == arch->link) &&
                     setting_measure(setting, deduction->layout.registers[index], &number);
        frame_set(caller, (int)index, known, number);
    }
    caller->registers[arch->pc] = frame_strip(arch, caller, caller->registers[arch->pc]);
    return frame_has(caller, arch->pc) && frame_has(caller, arch->sp);
}

/* makecontext() and its like plant the entry of a function as a return address. */
static bool is_plausible(struct analysis *analysis, struct deduction *deduction)
{
    struct program *program = analysis->program;
    const struct arch *arch = program->arch;
    struct value pc = deduction->layout.registers[arch->pc];
    bool known = measure(&analysis->setting, deduction);
    uint64_t address = deduction->caller.registers[arch->pc];
    analysis->had_candidate |= pc.origin == ORIGIN_SLOT ||
                               frame_has(&deduction->caller, arch->pc) ||
                               (pc.origin == ORIGIN_REGISTER && pc.root != arch->link);
    if (!known || deduction->layout.registers[arch->sp].foreign ||
        --analysis->setting.reads_left < 0)
        return false;
    return is_return_address(program, address) ||
           (address && program_function(program, address).start == address);
}

static bool conclude(struct analysis *analysis, const struct machine *machine, int link,
                     struct deduction *deduction)
{
    memcpy(deduction->layout.registers, machine->registers, sizeof(machine->registers));
    deduction->layout.registers[machine->arch->pc] = machine->registers[link];
    /* Go preserves no register. What the path itself makes in one isn't the caller's value. */
    FOR_EACH_REGISTER (index, machine->arch->callee_saved) {
        enum origin origin = machine->registers[index].origin;
        if (origin == ORIGIN_OTHER || origin == ORIGIN_CONSTANT)
            deduction->layout.registers[index] = value_initial(machine->arch, (int)index);
    }
    return is_plausible(analysis, deduction);
}

/* What lies after a call that never returns is data, or another function. */
static bool stays_in_function(void *data, const struct machine *machine)
{
    struct analysis *analysis = data;
    struct value link = machine->registers[machine->arch->link];
    bool after_call = machine->called || analysis->frame->kind == FRAME_CALLER;
    bool has_link = link.origin == ORIGIN_REGISTER ? frame_has(analysis->frame, link.root)
                                                   : link.origin >= ORIGIN_CONSTANT;
    return !after_call || has_link || machine->pc != function_of(analysis)->end;
}

/* riscv64's `jr t0` is a return only if a call has linked t0. */
static bool is_return(struct analysis *analysis, const struct machine *machine,
                      const struct instruction *instruction)
{
    struct instruction call;
    uint64_t target, usual;
    if (instruction->link == machine->arch->link)
        return true;
    if (instruction->class != INSTRUCTION_RETURN || instruction->link == NO_REGISTER ||
        !setting_measure(&analysis->setting, machine->registers[instruction->link], &target) ||
        !program_call_before(analysis->program, target, &call))
        return false;
    /* Or the call linked the usual register, and this one has a copy. */
    return call.link == instruction->link ||
           (setting_measure(&analysis->setting, machine->registers[machine->arch->link], &usual) &&
            usual == target);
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

/* A helper that was called through another register leaves the link register to its caller. */
static void take_layout(const struct arch *arch, const struct finding *finding,
                        struct deduction *out)
{
    out->layout = *finding->layout;
    if (!finding->interrupted)
        out->layout.registers[arch->link] =
            finding->keeps_link ? value_initial(arch, arch->link) : out->layout.registers[arch->pc];
}

/* With no symbol, the call that set the link register may still name the entry. */
static bool trace_from_entry(struct analysis *analysis)
{
    struct program *program = analysis->program;
    const struct frame *frame = analysis->frame;
    const struct arch *arch = program->arch;
    uint64_t place = frame_place(frame->kind, analysis->pc), entry = program_entry(program, place);
    struct instruction call;
    if (!function_of(analysis)->end && frame_has(frame, arch->link) &&
        program_call_before(program, frame_strip(arch, frame, frame->registers[arch->link]),
                            &call) &&
        call.direct)
        entry = call.target;
    /* A right row is of no use once its base is lost, as when it was saved below perf's copy. */
    const struct cfi_row *row = program_row(program, place);
    const struct finding *finding = program_finding(
        program, entry, place, row && row->cfa.reads & ~frame->valid ? PROVE_CODE : PROVE_LAYOUTS);
    if (finding)
        take_layout(arch, finding, analysis->out);
    return finding && is_plausible(analysis, analysis->out);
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
        !value_is_initial(analysis->tail_jump.layout.registers[arch->sp], arch->sp))
        return false;
    /* The only code that compilers put on the stack is the trampoline of a nested function. */
    if (analysis->pc - analysis->frame->registers[arch->sp] < MAX_TRAMPOLINE_DISTANCE &&
        !program_module(analysis->program, analysis->pc))
        return true;
    for (uint64_t back = 4; back <= MAX_STUB_SIZE; back += 4) {
        if (!program_decode(analysis->program, analysis->pc - back, &before))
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

/* No path leads on from a first instruction that is unknown, but nothing has happened yet. */
static bool stops_at_entry(struct analysis *analysis)
{
    struct program *program = analysis->program;
    struct instruction first;
    struct machine here;
    if (analysis->frame->kind != FRAME_INTERRUPTED ||
        program_entry(program, analysis->pc) != analysis->pc ||
        !program_decode(program, analysis->pc, &first) || first.class != INSTRUCTION_UNKNOWN)
        return false;
    machine_start(&here, &analysis->setting, analysis->pc);
    return conclude(analysis, &here, program->arch->link, analysis->out);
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
static bool is_call_to_unmapped(struct analysis *analysis, const struct machine *here)
{
    struct program *program = analysis->program;
    struct instruction instruction;
    const uint64_t never_mapped = 4096;
    return analysis->frame->kind == FRAME_INTERRUPTED && analysis->pc < never_mapped &&
           !program_decode(program, analysis->pc, &instruction) &&
           conclude(analysis, here, program->arch->link, analysis->out);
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
    struct analysis analysis = {program, frame, .setting = setting_new(program, frame), pc, out};
    const struct path_visitor visitor = {stays_in_function, on_exit_jump, &analysis};
    struct machine here;
    machine_start(&here, &analysis.setting, pc);
    if (is_call_to_unmapped(&analysis, &here) || follow_paths(&here, &visitor) ||
        trace_from_entry(&analysis) || stops_at_entry(&analysis) || take_tail_jump(&analysis))
        return true;
    if (!analysis.had_candidate && may_be_dead_end(program, frame)) {
        if (!program->dead_ends)
            program->dead_ends = g_hash_table_new(NULL, NULL);
        g_hash_table_add(program->dead_ends, GSIZE_TO_POINTER(pc));
    }
    return false;
}

/* No row can say that its caller was interrupted, and has a link register of its own. */
static uint64_t doubted_in(const struct arch *arch, const struct finding *finding)
{
    return ((finding->wrong | finding->open) & ~arch->saved_floats) |
           (finding->interrupted ? REGISTER_BIT(arch->pc) : 0);
}

/* One FDE may cover a helper with many entries, as for __riscv_save_N. The call shows which ran. */
static uint64_t entry_taken(struct program *program, const struct frame *frame, uint64_t place)
{
    uint64_t entry = program_entry(program, place);
    const struct cfi_row *row = program_row(program, place);
    struct instruction call;
    if (!row || row->return_column == program->arch->link || row->return_column == NO_REGISTER ||
        !frame_has(frame, row->return_column))
        return entry;
    int link = row->return_column;
    return program_call_before(program, frame->registers[link], &call) && call.link == link &&
                   call.direct && program_entry(program, call.target) == entry
               ? call.target
               : entry;
}

static const struct finding *find_fault(struct program *program, const struct frame *frame,
                                        uint64_t entry, uint64_t place)
{
    const struct finding *finding = program_finding(program, entry, place, PROVE_LAYOUTS);
    return finding && doubted_in(program->arch, finding) &&
                   (!finding->only_in_callee || frame->kind == FRAME_CALLER)
               ? finding
               : NULL;
}

/* The registers whose rules don't fit the frame that a function's first instructions make. */
static uint64_t unlike_prologue(struct program *program, uint64_t entry, const struct claim *claim)
{
    const struct arch *arch = program->arch;
    struct setting setting = setting_new(program, NULL);
    struct machine machine;
    struct instruction next;
    if (claim->outermost || claim->layout.registers[arch->pc].origin != ORIGIN_SLOT)
        return claim->registers;
    setting.needed &= claim->registers | REGISTER_BIT(arch->link);
    machine_start(&machine, &setting, entry);
    for (int i = 0; i < MAX_PROLOGUE_LENGTH && program_decode(program, machine.pc, &next); i++) {
        bool calls = next.class == INSTRUCTION_CALL && !next.conditional;
        if (next.class != INSTRUCTION_PLAIN && !next.conditional && !calls)
            break;
        uint64_t callee = calls ? machine_target(&machine, &next) : 0;
        machine_execute(&machine, &next);
        /* The prologue goes on after a helper that saves registers. */
        if (calls && machine_pass_call(&machine, &next, callee))
            break;
    }
    struct comparison found = compare_with_entry(claim, &machine);
    return found.wrong | found.open;
}

uint64_t doubted_rules(struct program *program, const struct frame *frame,
                       struct cfi_reader *reader, uint64_t others)
{
    const struct arch *arch = program->arch;
    const uint64_t basic = REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) | REGISTER_BIT(arch->fp);
    uint64_t place = frame_place(frame->kind, frame->registers[arch->pc]);
    uint64_t entry = reader->state.entry.start + program_module(program, place)->bias;
    if (frame->kind == FRAME_CALLER) {
        struct claim claim;
        claim_read(&claim, reader, basic | others);
        uint64_t unlike = unlike_prologue(program, entry, &claim);
        if (!(unlike & basic))
            return unlike;
    }
    const struct finding *fault = find_fault(program, frame, entry, place);
    if (!fault)
        return 0;
    /* If the code doesn't show where the return address is, the row is all there is to go by. */
    bool has_repair = fault->layout->registers[arch->pc].origin != ORIGIN_UNKNOWN;
    return doubted_in(arch, fault) & (has_repair ? basic | others : others);
}

bool deduce_repair(struct program *program, const struct frame *frame, struct deduction *out)
{
    uint64_t place = frame_place(frame->kind, frame->registers[program->arch->pc]);
    const struct finding *fault =
        find_fault(program, frame, entry_taken(program, frame, place), place);
    struct setting setting = setting_new(program, frame);
    if (!fault)
        return false;
    take_layout(program->arch, fault, out);
    out->is_proved = fault->interrupted || fault->wrong & ~program->arch->saved_floats;
    if (!measure(&setting, out))
        return false;
    if (fault->interrupted)
        out->caller.kind = FRAME_INTERRUPTED;
    return fault->interrupted ||
           is_return_address(program, out->caller.registers[program->arch->pc]);
}
