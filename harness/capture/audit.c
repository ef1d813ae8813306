/*
 * The rules of the shadow stack can't foresee every program, and a wrong truth would accuse the
 * innocent. So each instruction predicts the next pc and sp, each frame predicts those at which it
 * will resume, and every prediction is checked.
 *
 * For example, f returns to an address that no call left, and no rule explains it. Then either f's
 * frame was wrong or another was missed, at some time since f was called. So that frame is
 * disproved, which makes the truth lost in every snapshot that has it. A gap is then put on the
 * chain, for the frames that are unknown. The chain is known again when control lands at exactly
 * the pc and sp of a frame beneath the gap.
 */
#include "harness/capture/shadow_parts.h"

void audit_amend(struct shadow_stack *stack, size_t index, struct amendment amendment)
{
    struct activation *activation = &stack->chain->activations[index];
    amendment_merge(&activation->amendment, &amendment);
    struct late_amendment late = {activation->amendment, activation->shared};
    if (late.amendment.id)
        g_array_append_val(stack->amendments, late);
}

static void disprove(struct shadow_stack *stack, size_t index, enum unjudged reason)
{
    if (!is_lost(stack->chain->activations[index].amendment.reason))
        audit_amend(stack, index,
                    (struct amendment){.reason = reason, .instruction = stack->pending.address});
}

static void disprove_innermost(struct shadow_stack *stack, enum unjudged reason)
{
    if (stack->chain->depth)
        disprove(stack, stack->chain->depth - 1, reason);
}

static bool could_give_sp(const struct shadow_stack *stack, uint64_t sp)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    const struct sum *sum = &done->sum;
    if (sum->destination == arch->sp && sum->source == arch->sp && sum->index == NO_REGISTER)
        return sp == arch_wrap(arch, stack->sp + sum->addend);
    return sp == stack->sp || done->writes >> arch->sp & 1;
}

bool audit_could_follow(const struct shadow_stack *stack, uint64_t pc, uint64_t sp)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    if (stack->in_sigreturn)
        return pc == stack->sigreturn_target.registers[arch->pc] &&
               sp == stack->sigreturn_target.registers[arch->sp];
    if (pc == done->address && sp == stack->sp)
        return true;
    if (!could_give_sp(stack, sp))
        return false;
    if (done->direct)
        return pc == done->target || (done->conditional && pc == instruction_end(done));
    return pc == instruction_end(done) || done->class == INSTRUCTION_CALL ||
           done->class == INSTRUCTION_RETURN || done->class == INSTRUCTION_JUMP;
}

/* Only an instruction that signs or authenticates the link register changes it by adding 0. */
static bool signs_without_mask(const struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct sum *sum = &stack->pending.sum;
    return sum->destination == arch->link && sum->source == arch->link &&
           sum->index == NO_REGISTER && !sum->addend && arch->pac_mask != NO_REGISTER &&
           !frame_has(now, arch->pac_mask) && now->registers[arch->link] != stack->link;
}

bool audit_step(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    const struct instruction *done = &stack->pending;
    bool known = done->class != INSTRUCTION_UNKNOWN;
    uint64_t sp = now->registers[arch->sp];
    if (!known || !audit_could_follow(stack, now->registers[arch->pc], sp)) {
        /* An earlier instruction of the block may have been the one that moved it. */
        if (!could_give_sp(stack, sp))
            disprove_innermost(stack, LOST_AT_STEP);
        audit_lose(stack, now, known ? LOST_AT_STEP : LOST_AT_UNKNOWN_INSTRUCTION);
        return false;
    }
    if (signs_without_mask(stack, now))
        disprove_innermost(stack, LOST_WITHOUT_PAC_MASK);
    return true;
}

/* Only its return can show that a call on a stack that was loaded has callers. */
static void doubt_crossing(struct shadow_stack *stack, enum unjudged reason)
{
    const struct chain *chain = stack->chain;
    for (unsigned i = 0; i < chain->stacks->len; i++) {
        const struct stack *crossed = &g_array_index(chain->stacks, struct stack, i);
        if (crossed->loaded && crossed->depth < chain->depth)
            disprove(stack, crossed->depth, reason);
    }
}

/* There is a gap. The chain is known again if a frame beneath it predicted this pc and sp. */
static void recover(struct shadow_stack *stack, const struct frame *now)
{
    const struct arch *arch = stack->guest->arch;
    struct chain *chain = stack->chain;
    size_t gap = chain_gap(chain), depth = gap - 1;
    while (depth && !activation_resumes_at(&chain->activations[depth - 1], arch,
                                           now->registers[arch->pc], now->registers[arch->sp]))
        depth--;
    if (!depth)
        return switch_pop(stack, gap, now);
    /* The frames between this one and the gap have now missed their predictions too. */
    struct amendment loss = chain->activations[gap - 1].amendment;
    if (depth < gap - 1)
        audit_amend(stack, depth,
                    (struct amendment){.reason = loss.reason, .instruction = loss.instruction});
    switch_pop(stack, depth - 1, now);
}

void audit_lose(struct shadow_stack *stack, const struct frame *now, enum unjudged reason)
{
    const struct arch *arch = stack->guest->arch;
    struct chain *chain = stack->chain;
    if (chain_gap(chain))
        return recover(stack, now);
    doubt_crossing(stack, reason);
    struct frame unknown = chain->depth ? chain_top(chain)->caller : *now;
    unknown.registers[arch->pc] = stack->pending.address;
    struct activation *gap = chain_push(chain, &unknown);
    gap->gap = chain->depth;
    gap->amendment =
        (struct amendment){0, NOT_A_FRAME, reason, .instruction = stack->pending.address};
    chain_follow_sp(chain, now->registers[arch->sp], SP_REPLACED);
}

void audit_landing(struct shadow_stack *stack, const struct frame *now)
{
    if (!chain_gap(stack->chain)) {
        disprove_innermost(stack, LOST_AT_LANDING);
        audit_lose(stack, now, LOST_AT_LANDING);
    }
    recover(stack, now);
}
