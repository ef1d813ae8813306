/*
 * A library follows a row of CFI even where the row is wrong, and guesses where there is none. For
 * example, a PLT stub has no row on most targets, and libdw then loses the stub's caller.
 *
 * So each step is chosen here. In a signal trampoline it follows the kernel's layout. With a row
 * that the code doesn't disprove, and whose result follows a call, it is the library's. Otherwise
 * it comes from code analysis.
 */
#include "unwind/assist/step.h"

#include "unwind/code/deduction.h"
#include "unwind/code/first_frames.h"

#include <dwarf.h>

/* A step may fail to raise sp this often: at leaves, and where it moves to another stack. */
#define MAX_STALLS 1024
#define FRAMES_PER_PROBE 1024

struct frame interrupted_frame(const struct arch *arch, const uint64_t *registers, uint64_t valid)
{
    valid &= (REGISTER_BIT(arch->register_count) - 1) & ~arch->saved_floats;
    struct frame frame = {FRAME_INTERRUPTED, valid, {0}};
    FOR_EACH_REGISTER (index, frame.valid)
        frame.registers[index] = registers[index];
    return frame;
}

static bool step_by_code(struct program *program, struct frame *frame)
{
    struct deduction deduction;
    if (!deduce_caller(program, frame, &deduction))
        return false;
    *frame = deduction.caller;
    return true;
}

/* libdw shows a column with no rule as undefined, so such a register keeps its value. */
static bool recover(const struct cfi_row *row, const struct cfi_context *context, int index,
                    uint64_t *value)
{
    int source = index == context->arch->pc ? row->return_column : index;
    if (row->rules[index].kind != RULE_UNDEFINED)
        return cfi_recover(row, index, context, value);
    if (!frame_has(context->frame, source))
        return false;
    *value = context->frame->registers[source];
    return true;
}

static struct frame apply_row(const struct program *program, const struct cfi_row *row,
                              const struct frame *frame)
{
    struct cfi_context context = program_context(program, frame);
    struct frame caller = *frame;
    caller.kind = row->signal_frame ? FRAME_INTERRUPTED : FRAME_CALLER;
    for (int i = 0; i < program->arch->register_count; i++) {
        uint64_t value = 0;
        if ((row->rules[i].kind >= RULE_SAVED_AT && !(program->arch->saved_floats >> i & 1)) ||
            i == program->arch->pc) {
            bool known = recover(row, &context, i, &value);
            frame_set(&caller, i, known, value);
        }
    }
    return caller;
}

/*
 * Rows that a library is known to misapply: libdw fails on a return column other than the link
 * register; libunwind fails on value expressions and on the vector length, and takes a register's
 * new value where another's rule needs the old one. Each lacks some of the rare opcodes and forms.
 */
static bool is_ordinary(const struct arch *arch, const struct cfi_row *row)
{
    bool ordinary = row->cfa.simple && row->return_column == arch->link && !row->rare_opcodes &&
                    !row->rare_forms &&
                    (!row->signing.count || row->signing.operations[0].atom == DW_OP_constu);
    FOR_EACH_REGISTER (index, arch->callee_saved | REGISTER_BIT(arch->pc)) {
        const struct rule *rule = &row->rules[index];
        ordinary &= rule->simple;
        if (rule->kind != RULE_VALUE)
            continue;
        FOR_EACH_REGISTER (source, rule->reads)
            ordinary &= row->rules[source].kind < RULE_SAVED_AT;
    }
    return ordinary;
}

/*
 * The library's value is used for each register that it reports and that the row can recover. The
 * row supplies the rest, which the next step may need.
 */
static bool step_by_library(const struct arch *arch, struct library *library,
                            const struct frame *frame, struct frame *caller)
{
    struct frame reported;
    /* On arm64 libunwind stops short of a caller whose frame register is zero. */
    if (!library_step(library, frame, &reported))
        return frame_has(caller, arch->fp) && caller->registers[arch->fp] == 0;
    FOR_EACH_REGISTER (index, reported.valid & caller->valid)
        caller->registers[index] = reported.registers[index];
    return true;
}

/*
 * A row is wrong if it finds the CFA from a frame register that already holds the caller's value.
 * GCC emits such rows in a loongarch64 epilogue, once it has restored that register.
 */
static bool contradicts_itself(const struct arch *arch, const struct cfi_row *row)
{
    return row->cfa.reads == REGISTER_BIT(arch->fp) && row->rules[arch->fp].kind < RULE_SAVED_AT;
}

static bool have_same_place(const struct arch *arch, const struct frame *one,
                            const struct frame *other)
{
    return one->registers[arch->pc] == other->registers[arch->pc] &&
           one->registers[arch->sp] == other->registers[arch->sp];
}

static enum step step_by_row(struct program *program, struct library *library,
                             const struct cfi_row *row, struct frame *frame)
{
    const struct arch *arch = program->arch;
    struct frame caller = apply_row(program, row, frame);
    struct deduction repair;
    if (deduce_repair(program, frame, &repair) &&
        (repair.is_proved || !have_same_place(arch, &repair.caller, &caller))) {
        *frame = repair.caller;
        return STEP_REPAIRED;
    }
    if (cfi_marks_outermost(arch, row))
        return STEP_OUTERMOST;
    bool applies = frame_has(&caller, arch->pc) && frame_has(&caller, arch->sp);
    uint64_t pc = caller.registers[arch->pc];

    /* A saved return address of zero ends the chain. One that can't be read ends the copy. */
    if (frame->kind == FRAME_CALLER && row->rules[arch->pc].kind == RULE_SAVED_AT && !pc &&
        frame_has(&caller, arch->sp) && caller.registers[arch->sp] > frame->registers[arch->sp])
        return applies ? STEP_OUTERMOST : STEP_FAILED;
    if (frame->kind == FRAME_CALLER && row->rules[arch->pc].kind == RULE_VALUE && applies && !pc)
        return STEP_OUTERMOST;
    /* Code analysis replaces a row that gives no return address, or that contradicts itself. */
    bool credible = applies && (row->signal_frame || is_return_address(program, pc));
    if ((!credible || contradicts_itself(arch, row)) && step_by_code(program, frame))
        return STEP_REPAIRED;
    /* The library isn't asked about a row that can't be applied, since it would guess. */
    if (!applies)
        return STEP_FAILED;
    if (!pc && !row->signal_frame)
        return STEP_OUTERMOST;
    if (library && is_ordinary(arch, row) && !step_by_library(arch, library, frame, &caller))
        return STEP_FAILED;
    *frame = caller;
    return STEP_TAKEN;
}

enum step assisted_step(struct program *program, struct library *library, struct frame *frame)
{
    const struct arch *arch = program->arch;
    uint64_t pc = frame->registers[arch->pc];
    int64_t popped;
    if (!frame_has(frame, arch->pc) || !frame_has(frame, arch->sp))
        return STEP_FAILED;
    if (in_trampoline(program, frame->kind, pc, &popped))
        return leave_signal_frame(program, frame->registers[arch->sp] - popped, frame)
                   ? STEP_TAKEN
                   : STEP_FAILED;

    if (is_first_frame(program, frame))
        return STEP_OUTERMOST;

    /* The call overwrote the link register, unless it linked another. */
    if (frame->kind == FRAME_CALLER && frame_strip(arch, frame, frame->registers[arch->link]) == pc)
        frame_set(frame, arch->link, false, 0);
    const struct cfi_row *row = program_row(program, frame_place(frame->kind, pc));
    if (row)
        return step_by_row(program, library, row, frame);
    return step_by_code(program, frame) ? STEP_TAKEN : STEP_FAILED;
}

/* Damaged CFI can raise sp for ever without reading memory, so sp is checked now and then. */
static bool is_on_stack(const struct program *program, uint64_t sp)
{
    uint64_t unused;
    return program->walk->read_word(program->walk, sp - program->arch->word_size, &unused);
}

/* Says whether the next step needs only the registers that a call preserves. */
static bool is_plain_caller(const struct arch *arch, const struct frame *frame)
{
    return frame->kind == FRAME_CALLER && frame_has(frame, arch->fp) &&
           (!frame_has(frame, arch->link) ||
            frame_strip(arch, frame, frame->registers[arch->link]) ==
                frame_strip(arch, frame, frame->registers[arch->pc]));
}

enum sw_end assisted_walk(struct program *program, struct library *library, uint64_t skipped,
                          resume_walk *resume, void *data)
{
    const struct arch *arch = program->arch;
    const struct sw_walk *walk = program->walk;
    struct frame frame = interrupted_frame(arch, walk->registers, walk->valid);
    for (uint64_t level = 0, stalls = 0; stalls < MAX_STALLS; level++) {
        if (resume && level > skipped && is_plain_caller(arch, &frame))
            return resume(data, &frame, level);
        if (level >= skipped && !walk->report(walk, frame.registers, frame.valid))
            break;
        uint64_t pc = frame.registers[arch->pc], sp = frame.registers[arch->sp];
        enum step step = assisted_step(program, library, &frame);
        if (step == STEP_REPAIRED && walk->mark && level + 1 >= skipped)
            walk->mark(walk, SW_FRAME_REPAIRED, true);
        if (!step_was_taken(step))
            return step == STEP_OUTERMOST ? SW_END_OUTERMOST : SW_END_ERROR;
        uint64_t caller_sp = frame.registers[arch->sp];
        if ((caller_sp == sp && frame.registers[arch->pc] == pc && level > 0) ||
            ((level + 1) % FRAMES_PER_PROBE == 0 && caller_sp > sp &&
             !is_on_stack(program, caller_sp)))
            break;
        stalls += caller_sp <= sp;
    }
    return SW_END_ERROR;
}
