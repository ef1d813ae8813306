/* Blame for the flaws that are no wrong step: how a walk ends, and how it marks a frame. */
#include "harness/judge/blame_search.h"
#include "harness/judge/perf_blame.h"

/* By an undefined return address, or one of zero. */
static bool marks_end(const struct cfi_row *row, const struct cfi_context *context)
{
    uint64_t address;
    return row->rules[context->arch->pc].kind == RULE_UNDEFINED ||
           (cfi_recover(row, context->arch->pc, context, &address) && !address);
}

static bool end_is_outside_copy(const struct blame_search *search)
{
    struct snapshot cut = search->replay->snapshot;
    struct cfi_context context = search->context;
    cut.stack_size = search->stack_size;
    context.memory = &cut;
    return !marks_end(search->verdict->row, &context);
}

void verdict_blame_end(struct verdict *verdict, const struct replay *replay,
                       const struct walk *walk, const struct column *column, uint64_t stack_size)
{
    if (walk->perf)
        return perf_blame_end(verdict, replay, walk);
    struct blame_search search = search_of(verdict, replay, walk, column, stack_size);
    verdict->culprit = replay_depth(replay) - 1;
    verdict->needed = REGISTER_BIT(search.arch->pc);
    verdict->row = true_frame_row(replay, verdict->culprit, &search.context);
    if (!column_reads_cfi(column))
        return conclude(&search, CAUSE_RECORD_PAST_END);
    if (!verdict->row)
        return blame_absence(&search);
    if (!marks_end(verdict->row, &search.context))
        return conclude(&search, CAUSE_UNMARKED_END);
    if (end_is_outside_copy(&search))
        return conclude(&search, CAUSE_OUTSIDE_STACK_COPY);
    if (is_beyond_library(&search))
        return;
    uint64_t inputs = inputs_of(&search);
    uint64_t lost = verdict->culprit && inputs ? lost_before(&search, inputs) : 0;
    if (!lost)
        return conclude(&search, CAUSE_END_OF_STACK);
    verdict->needed = lost;
    verdict->culprit--;
    verdict_blame_step(verdict, replay, walk, column, stack_size);
}

/* An unwinder learns of a signal from the trampoline's row, unless it knows the code. */
void verdict_blame_mark(struct verdict *verdict, const struct replay *replay,
                        const struct walk *walk, const struct column *column)
{
    if (walk->perf)
        return perf_blame_mark(verdict, replay, walk);
    struct blame_search search = search_of(verdict, replay, walk, column, 0);
    size_t level = verdict->shown;
    bool follows_signal = level && walk_mark(walk, level) & SW_FRAME_INTERRUPTED &&
                          !replay_is_trampoline(replay, level);
    const struct cfi_row *own = true_frame_row(replay, level, &search.context);
    verdict->culprit = level - (follows_signal && !(own && own->signal_frame));
    verdict->needed = 0;
    verdict->row = true_frame_row(replay, verdict->culprit, &search.context);
    bool signal = replay_is_trampoline(replay, verdict->culprit);
    struct place place = culprit_place(&search);
    bool emulated = place.module && place.module->file->vdso && replay->batch->emulated;
    if (signal == (verdict->row && verdict->row->signal_frame) ||
        (signal && search.traits & SW_KNOWS_TRAMPOLINES)) {
        verdict->culprit = signal ? verdict->culprit : level;
        conclude(&search, CAUSE_SIGNAL_MARK);
    } else if (!verdict->row) {
        blame_absence(&search);
    } else {
        conclude(&search, emulated ? CAUSE_EMULATOR_VDSO_CFI : CAUSE_WRONG_SIGNAL_FLAG);
    }
}
