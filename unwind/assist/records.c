/*
 * The kernel can't tell whether the link register holds the caller, so it either ignores it and
 * loses a leaf's caller, or trusts it and reports a stale one. perf asks the CFI, on arm64 and
 * ppc64, and so does this file: a function that hasn't put its return address on the stack, or has
 * no frame, is stepped over. From there on the records alone are followed, and the link register is
 * ignored.
 */
#include "unwind/assist/step.h"

#include "unwind/code/deduction.h"

/* Signals that arrive in one another's trampolines or first instructions. */
#define MAX_CORRECTIONS 64

struct remainder {
    struct sw_walk walk; /* first, so that the unwinder's pointer leads here */
    const struct sw_walk *outer;
    unsigned skipped; /* frames that are still to be dropped */
};

static bool read_bytes(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size)
{
    const struct sw_walk *outer = ((const struct remainder *)walk)->outer;
    return outer->read(outer, address, buffer, size);
}

static bool read_word(const struct sw_walk *walk, uint64_t address, uint64_t *value)
{
    const struct sw_walk *outer = ((const struct remainder *)walk)->outer;
    return outer->read_word(outer, address, value);
}

static bool on_frame(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct remainder *remainder = (struct remainder *)walk;
    if (!remainder->skipped)
        return remainder->outer->report(remainder->outer, registers, valid);
    remainder->skipped--;
    return true;
}

static bool has_no_record(struct program *program, const struct frame *frame)
{
    const struct arch *arch = program->arch;
    uint64_t pc = frame->registers[arch->pc], sp = frame->registers[arch->sp], cfa;
    int64_t popped;
    if (in_trampoline(program, frame->kind, pc, &popped))
        return true;
    if (frame->kind != FRAME_INTERRUPTED)
        return false;

    const struct cfi_row *row = program_row(program, pc);
    struct cfi_context context = program_context(program, frame);
    struct deduction deduction;
    if (row && deduce_repair(program, frame, &deduction))
        return true;
    if (row)
        return row->rules[arch->pc].kind != RULE_SAVED_AT ||
               (cfi_cfa(row, &context, &cfa) && cfa == sp);
    return deduce_caller(program, frame, &deduction) &&
           (deduction.layout.registers[arch->pc].origin == ORIGIN_REGISTER ||
            deduction.caller.registers[arch->sp] == sp);
}

/* Where the kernel's walk would report the link register, it is given the record's address. */
static bool read_saved_link(const struct program *program, struct frame *frame)
{
    const struct arch *arch = program->arch;
    const struct frame_record *record = &arch->frame_record;
    const struct sw_walk *walk = program->walk;
    uint64_t pointer = frame->registers[record->pointer];
    frame->valid |= REGISTER_BIT(arch->link);
    return (!record->back_chain || walk->read_word(walk, pointer + record->previous, &pointer)) &&
           walk->read_word(walk, arch_wrap(arch, pointer + record->return_address),
                           &frame->registers[arch->link]);
}

enum sw_end corrected_walk(struct program *program, const struct sw_unwinder *unwinder, void *state)
{
    const struct sw_walk *walk = program->walk;
    struct frame frame = interrupted_frame(program->arch, walk->registers, walk->valid);
    for (int corrections = 0;; corrections++) {
        if (!walk->report(walk, frame.registers, REGISTER_BIT(program->arch->pc)) ||
            corrections == MAX_CORRECTIONS)
            return SW_END_ERROR;
        if (!has_no_record(program, &frame))
            break;
        enum step step = assisted_step(program, NULL, &frame);
        if (step == STEP_REPAIRED && walk->mark)
            walk->mark(walk, SW_FRAME_REPAIRED, true);
        if (!step_was_taken(step))
            return step == STEP_OUTERMOST ? SW_END_OUTERMOST : SW_END_ERROR;
    }
    if (program->arch->frame_record.link_first && !read_saved_link(program, &frame))
        return SW_END_ERROR;
    /* The first frame has been reported. A back chain gives the link register's entry again. */
    struct remainder remainder = {{.registers = frame.registers,
                                   .valid = frame.valid,
                                   .read = read_bytes,
                                   .read_word = read_word,
                                   .report = on_frame,
                                   .stack = walk->stack,
                                   .stack_start = walk->stack_start,
                                   .stack_size = walk->stack_size},
                                  walk,
                                  program->arch->frame_record.back_chain ? 2 : 1};
    return unwinder->walk(state, &remainder.walk);
}
