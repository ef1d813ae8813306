/*
 * A chain can be exact while the walk is wrong. An unwinder that never restores x19 gives the right
 * pcs until it meets a function whose CFA is based on x19.
 *
 * A register that goes wrong stays so in every frame further out, until another row restores it.
 * The rule: a flaw belongs to the step at which the register first goes wrong, and from there it is
 * blamed as a mismatch is. A register that the callee never gives back is nobody's fault.
 */
#include "harness/judge/flaws.h"

struct inspection {
    GArray *faults;
    const struct verdict *verdict;
    const struct replay *replay;
    const struct walk *walk;
    const struct column *column;
    uint64_t stack_size;
    const struct arch *arch;
};

static struct verdict flaw_at(const struct inspection *inspection, enum mismatch_kind kind,
                              size_t level)
{
    return (struct verdict){inspection->verdict->agreed, inspection->verdict->ending, kind,
                            .shown = level};
}

/* A recursion repeats its flaw at every level. */
static void add_flaw(const struct inspection *inspection, const struct verdict *flaw)
{
    uint64_t place = replay_place(inspection->replay, flaw->culprit);
    FOR_EACH (const struct verdict, other, inspection->faults)
        if (other->kind == flaw->kind && other->cause == flaw->cause &&
            replay_place(inspection->replay, other->culprit) == place)
            return;
    g_array_append_vals(inspection->faults, flaw, 1);
}

uint64_t unsound_registers(const struct replay *replay, const struct walk *walk, size_t level)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, level);
    uint64_t judged =
        (arch->callee_saved | arch->saved_floats | REGISTER_BIT(arch->sp)) & frame->valid;
    uint64_t valid = walk_valid(walk, level), unsound = judged & ~valid;
    FOR_EACH_REGISTER (index, judged & valid)
        unsound |= (uint64_t)(walk_register(walk, level, index) != frame->registers[index])
                   << index;
    return unsound;
}

/*
 * Leaves out what follows from the step before, and what no row need give. A library may have no
 * default rule for a float, which is no claim about it, so one counts as lost only where the row
 * says where it is.
 */
static uint64_t own_faults(const struct inspection *inspection, size_t level, uint64_t fresh,
                           uint64_t before)
{
    struct cfi_context context;
    const struct cfi_row *row = true_frame_row(inspection->replay, level - 1, &context);
    uint64_t unreported = inspection->arch->saved_floats & ~walk_valid(inspection->walk, level);
    uint64_t unkept = replay_unkept(inspection->replay, level), value;
    if (!row)
        return fresh & ~unreported & ~unkept;
    FOR_EACH_REGISTER (index, fresh & unkept)
        if (!cfi_recover(row, (int)index, &context, &value) ||
            value != replay_frame(inspection->replay, level)->registers[index])
            fresh &= ~REGISTER_BIT(index);
    FOR_EACH_REGISTER (index, fresh)
        if (row->rules[index].reads & before ||
            (unreported >> index & 1 && row->rules[index].kind < RULE_SAVED_AT))
            fresh &= ~REGISTER_BIT(index);
    return fresh;
}

static void blame_registers(const struct inspection *inspection, size_t level,
                            enum mismatch_kind kind, uint64_t registers)
{
    if (!registers)
        return;
    struct verdict flaw = flaw_at(inspection, kind, level);
    flaw.culprit = level - 1;
    flaw.needed = registers;
    verdict_blame_step(&flaw, inspection->replay, inspection->walk, inspection->column,
                       inspection->stack_size);
    /* The trail may have led to a register that nobody promised to keep. */
    if (flaw.blame == BLAME_UNWINDER ||
        flaw.needed & ~replay_unkept(inspection->replay, flaw.culprit + 1))
        add_flaw(inspection, &flaw);
}

/* The registers that go wrong at this level. `before` gets those that were wrong already. */
static uint64_t newly_unsound(const struct replay *replay, const struct walk *walk,
                              const struct column *column, size_t level, uint64_t *before)
{
    bool keeps = column->description.traits & SW_KEEPS_REGISTERS;
    uint64_t valid = walk_valid(walk, level);
    uint64_t unsound = unsound_registers(replay, walk, level) & (keeps ? ALL_REGISTERS : valid);
    uint64_t inner = unsound ? unsound_registers(replay, walk, level - 1) : 0;
    uint64_t wrong_before = inner & walk_valid(walk, level - 1);
    *before = keeps ? inner : wrong_before;
    return unsound & ((valid & ~wrong_before) | ~*before);
}

static void inspect_registers(const struct inspection *inspection, size_t level)
{
    const struct arch *arch = inspection->arch;
    uint64_t before, sp = REGISTER_BIT(arch->sp);
    uint64_t fresh =
        newly_unsound(inspection->replay, inspection->walk, inspection->column, level, &before);
    if (fresh)
        fresh = own_faults(inspection, level, fresh, before);
    /* A wrong CFA takes the slots of the others with it. */
    blame_registers(inspection, level, KIND_WRONG_SP, fresh & sp);
    if (!(fresh & sp)) {
        blame_registers(inspection, level, KIND_WRONG_REGISTER, fresh & arch->callee_saved);
        blame_registers(inspection, level, KIND_WRONG_FLOAT, fresh & arch->saved_floats);
    }
}

/* No step is needed for the first frame, so there a wrong value can only be the unwinder's. */
static void inspect_first_frame(const struct inspection *inspection)
{
    const struct arch *arch = inspection->arch;
    uint64_t unsound = unsound_registers(inspection->replay, inspection->walk, 0);
    uint64_t wrong = unsound & walk_valid(inspection->walk, 0);
    struct verdict flaw = flaw_at(inspection,
                                  wrong >> arch->sp & 1        ? KIND_WRONG_SP
                                  : wrong & arch->callee_saved ? KIND_WRONG_REGISTER
                                                               : KIND_WRONG_FLOAT,
                                  0);
    flaw.blame = cause_blame(flaw.cause = CAUSE_NO_FIRST_FRAME);
    if (wrong)
        add_flaw(inspection, &flaw);
}

/* The truth stops short of where the walk began to loop, so the last judged frame stands for that.
 */
static void inspect_loop(const struct inspection *inspection)
{
    size_t depth = replay_judged_depth(inspection->replay);
    struct verdict flaw = flaw_at(inspection, KIND_LOOP, depth);
    flaw.culprit = depth - 1;
    flaw.cause = column_reads_cfi(inspection->column) ? CAUSE_ENDLESS_WALK : CAUSE_RECORD_PAST_END;
    flaw.blame = cause_blame(flaw.cause);
    add_flaw(inspection, &flaw);
}

static bool is_injected(const struct replay *replay, size_t level)
{
    return level && level < replay_depth(replay) &&
           replay_amendment(replay, level)->flags & INJECTED;
}

/* A return address that no call made, and a call that a handler injected, may be taken either way.
 */
static bool has_wrong_mark(const struct replay *replay, const struct walk *walk, size_t level)
{
    unsigned mark = walk_mark(walk, level);
    enum frame_kind kind = replay_frame(replay, level)->kind;
    if (!mark || kind == FRAME_PLANTED || is_injected(replay, level) ||
        is_injected(replay, level + 1))
        return false;
    unsigned truth = (kind == FRAME_INTERRUPTED ? SW_FRAME_INTERRUPTED : 0) |
                     (replay_is_trampoline(replay, level) ? SW_FRAME_TRAMPOLINE : 0);
    return !(mark & truth) != !(mark & MARK_IS_ONE);
}

bool may_have_flaw(const struct replay *replay, const struct walk *walk,
                   const struct column *column, size_t level)
{
    uint64_t unused;
    return column_reads_cfi(column) && (newly_unsound(replay, walk, column, level, &unused) ||
                                        has_wrong_mark(replay, walk, level));
}

static void inspect_mark(const struct inspection *inspection, size_t level)
{
    const struct replay *replay = inspection->replay;
    if (!has_wrong_mark(replay, inspection->walk, level))
        return;
    struct verdict flaw = flaw_at(inspection, KIND_WRONG_MARK, level);
    verdict_blame_mark(&flaw, replay, inspection->walk, inspection->column);
    add_flaw(inspection, &flaw);
}

static void inspect_ending(const struct inspection *inspection)
{
    const struct walk *walk = inspection->walk;
    size_t agreed = inspection->verdict->agreed, depth = replay_depth(inspection->replay);
    enum mismatch_kind kind = walk->end == WALK_ENDLESS ? KIND_LOOP
                              : walk->depth > depth     ? KIND_OVERRUN
                              : agreed < depth          ? KIND_OUTER_FRAMES
                                                        : KIND_ERROR_AT_END;
    struct verdict flaw = flaw_at(inspection, KIND_OUTER_FRAMES, agreed);
    (agreed < depth ? verdict_blame : verdict_blame_end)(
        &flaw, inspection->replay, walk, inspection->column, inspection->stack_size);
    flaw.kind = kind;
    add_flaw(inspection, &flaw);
}

void faults_find(GArray *faults, const struct verdict *verdict, bool exact,
                 const struct replay *replay, const struct walk *walk, const struct column *column,
                 uint64_t stack_size)
{
    g_array_set_size(faults, 0);
    if (!exact) {
        g_array_append_vals(faults, verdict, 1);
        return verdict_blame((struct verdict *)faults->data, replay, walk, column, stack_size);
    }
    struct inspection inspection = {
        faults, verdict, replay, walk, column, stack_size, replay->snapshot.arch};
    /* The frames beyond the window are true only if the chain is whole. */
    size_t levels = replay->truth.whole ? verdict->agreed : replay_judged_depth(replay);
    /* A walk of frame records has only pcs to give. */
    levels = column_reads_cfi(column) ? levels : 0;
    for (size_t level = 0; level < levels;
         level = levels_next_suspect(verdict->levels, level + 1)) {
        if (level)
            inspect_registers(&inspection, level);
        else
            inspect_first_frame(&inspection);
        inspect_mark(&inspection, level);
    }
    if (replay->truth.whole && verdict->ending != ENDING_CLEAN)
        inspect_ending(&inspection);
    else if (walk->end == WALK_ENDLESS)
        inspect_loop(&inspection);
}
