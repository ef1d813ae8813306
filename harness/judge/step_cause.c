/*
 * A cause is named only where the step has what the cause speaks of, and the walk is as that fault
 * would leave it. Where several hold, the first in step_cause() is named. `wrong-step` is for a
 * step with nothing unusual, so it says that the row is plain.
 */
#include "harness/judge/step_cause.h"

#include <dwarf.h>

struct step {
    const struct verdict *verdict;
    const struct replay *replay;
    const struct walk *walk;
    const struct arch *arch;
    const struct cfi_row *row;
    const struct cfi_context *context;
    const struct frame *caller;
    uint64_t inputs;
};

static bool stops_here(const struct step *step)
{
    return step->walk->depth == step->verdict->culprit + 1;
}

/* The walk has this address for the caller, whether or not with a signature. */
static bool reports(const struct step *step, uint64_t address)
{
    size_t level = step->verdict->culprit + 1;
    return step->walk->depth > level &&
           frame_strip(step->arch, step->context->frame,
                       walk_register(step->walk, level, step->arch->pc)) == address;
}

/* libdw works out the CFA for every rule that is an expression. */
static bool reads_vector_length(const struct step *step)
{
    const struct arch *arch = step->arch;
    FOR_EACH_REGISTER (index, (step->inputs | step->row->cfa.reads) & ~arch->saved_floats)
        if (arch_signal_slot(arch, (int)index) < 0)
            return true;
    return false;
}

static bool gives_what_is_needed(const struct step *step, const struct cfi_row *row)
{
    uint64_t value;
    FOR_EACH_REGISTER (index, step->verdict->needed & step->caller->valid)
        if (!cfi_recover(row, (int)index, step->context, &value) ||
            value != step->caller->registers[index])
            return false;
    return true;
}

/*
 * The call is the last instruction of its row, and the walk is what the next row would make of the
 * step. Where that row reads no return address from memory, any walk may come of it.
 */
static bool fits_next_row(const struct step *step)
{
    const struct frame *frame = step->context->frame;
    int pc = step->arch->pc;
    uint64_t address = frame->registers[pc] - step->context->bias, found;
    if (frame->kind != FRAME_CALLER || address != step->row->end)
        return false;
    const struct module *module =
        module_at(step->replay->snapshot.modules, frame->registers[pc] - 1);
    const struct cfi_row *next = cfi_row_at(module->file, address);
    if (!next || next->rules[pc].kind != RULE_SAVED_AT)
        return true;
    return !gives_what_is_needed(step, next) &&
           (stops_here(step) || !cfi_recover(next, pc, step->context, &found) ||
            reports(step, found));
}

/* The step before was a guess, or the walk began at this very address, with another row. */
static bool invites_wrong_lookup(const struct step *step)
{
    struct cfi_context unused;
    size_t level = step->verdict->culprit;
    int pc = step->arch->pc;
    return level &&
           (!true_frame_row(step->replay, level - 1, &unused) ||
            replay_frame(step->replay, 0)->registers[pc] == step->context->frame->registers[pc]);
}

static bool is_plain(const struct rule *rule)
{
    return rule->simple && !rule->is_expression;
}

static bool needs_expression(const struct step *step)
{
    bool plain = is_plain(&step->row->cfa);
    FOR_EACH_REGISTER (index, step->verdict->needed)
        plain &= is_plain(&step->row->rules[index]);
    return !plain;
}

/* An unwinder applies the whole row, so a rule that the caller has no use for can fail the step. */
static bool has_expression(const struct step *step)
{
    bool found = step->row->signing.is_expression;
    for (int index = 0; index < step->arch->register_count; index++)
        found |= step->row->rules[index].is_expression;
    return found;
}

static bool needs_other_register(const struct step *step)
{
    FOR_EACH_REGISTER (index, step->verdict->needed & ~REGISTER_BIT(step->arch->sp)) {
        const struct rule *rule = &step->row->rules[index];
        if (rule->kind == RULE_VALUE && rule->count && rule->operations[0].atom == DW_OP_bregx)
            return true;
    }
    return false;
}

/* The walk has the caller's address with the signature still on it. */
static bool keeps_signature(const struct step *step)
{
    int pc = step->arch->pc;
    return step->verdict->needed >> pc & 1 && reports(step, step->caller->registers[pc]) &&
           walk_register(step->walk, step->verdict->culprit + 1, pc) != step->caller->registers[pc];
}

/*
 * This only makes it worth the experiment that zero_fp.h describes. A recording of version 1 has
 * no true registers beyond the window, so there the row gives the value.
 */
static bool stops_at_zero_frame_pointer(const struct step *step)
{
    int fp = step->arch->fp;
    uint64_t value = step->caller->registers[fp];
    return !step->arch->frame_record.back_chain && stops_here(step) &&
           step->walk->end == WALK_OUTERMOST &&
           (frame_has(step->caller, fp) || cfi_recover(step->row, fp, step->context, &value)) &&
           value == 0;
}

/* What the row itself has that an unwinder may lack, or else `plain`. */
static enum cause row_cause(const struct step *step, enum cause plain)
{
    if (step->row->rare_opcodes)
        return CAUSE_RARE_CFI_OPCODE;
    if (step->row->rare_forms)
        return CAUSE_RARE_CFI_FORM;
    if (step->verdict->needed >> step->arch->pc & 1 && step->row->return_column != step->arch->link)
        return CAUSE_RETURN_COLUMN;
    if (needs_expression(step))
        return CAUSE_CFI_EXPRESSION;
    if (needs_other_register(step))
        return CAUSE_REGISTER_RULE;
    if (keeps_signature(step))
        return CAUSE_SIGNED_RETURN_ADDRESS;
    return has_expression(step) ? CAUSE_CFI_EXPRESSION : plain;
}

static enum cause step_cause(const struct step *step)
{
    const struct verdict *verdict = step->verdict;
    bool wrong_pc = !is_flaw(verdict->kind) || verdict->kind == KIND_OUTER_FRAMES;
    if (wrong_pc && step->caller->registers[step->arch->pc] == 0 && stops_here(step))
        return CAUSE_ZERO_PC;
    if (replay_is_trampoline(step->replay, verdict->culprit) || step->row->signal_frame)
        return CAUSE_SIGNAL_FRAME_STEP;
    if (reads_vector_length(step))
        return CAUSE_VECTOR_LENGTH;
    if (!wrong_pc)
        return row_cause(step, CAUSE_WRONG_RESTORE);
    bool lookup = fits_next_row(step);
    if (lookup && invites_wrong_lookup(step))
        return CAUSE_RETURN_ADDRESS_LOOKUP;
    if (verdict->culprit && step->context->frame->kind == FRAME_INTERRUPTED)
        return row_cause(step, CAUSE_INTERRUPTED_FRAME_STEP);
    return row_cause(step, lookup ? CAUSE_RETURN_ADDRESS_LOOKUP : CAUSE_WRONG_STEP);
}

void name_step_cause(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                     const struct cfi_context *context, uint64_t inputs)
{
    struct step step = {verdict,
                        replay,
                        walk,
                        context->arch,
                        verdict->row,
                        context,
                        replay_frame(replay, verdict->culprit + 1),
                        inputs};
    verdict->cause = verdict->otherwise = step_cause(&step);
    bool has_nothing_else =
        verdict->cause == CAUSE_WRONG_STEP || verdict->cause == CAUSE_INTERRUPTED_FRAME_STEP ||
        (verdict->cause == CAUSE_RETURN_ADDRESS_LOOKUP && !invites_wrong_lookup(&step));
    if (has_nothing_else && stops_at_zero_frame_pointer(&step))
        verdict->cause = CAUSE_ZERO_FRAME_POINTER;
}
