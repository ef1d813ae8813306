#include "harness/judge/record_blame.h"

struct search {
    const struct verdict *verdict;
    const struct replay *replay;
    const struct walk *walk;
    const struct arch *arch;
};

/* A walk of a back chain starts with the link register whether or not that has been saved. */
static bool misuses_link(const struct search *search)
{
    const struct arch *arch = search->arch;
    size_t wrong = search->verdict->agreed;
    return arch->frame_record.link_first &&
           (wrong == 1 || (wrong == 2 && arch->frame_record.back_chain)) &&
           search->walk->depth > wrong &&
           walk_register(search->walk, wrong, arch->pc) ==
               replay_frame(search->replay, 0)->registers[arch->link];
}

/* Whether the frame's own record is in place, and leads to its true caller. */
static bool has_record_in(const struct search *search, const struct snapshot *snapshot,
                          size_t level)
{
    const struct arch *arch = search->arch;
    const struct frame_record *record = &arch->frame_record;
    const struct frame *caller = replay_frame(search->replay, level + 1);
    uint64_t own = replay_frame(search->replay, level)->registers[record->pointer], next, address;
    return snapshot_integer(snapshot, own + record->previous, arch->word_size, &next) &&
           next == caller->registers[record->pointer] &&
           snapshot_integer(snapshot, (record->back_chain ? next : own) + record->return_address,
                            arch->word_size, &address) &&
           frame_strip(arch, caller, address) == caller->registers[arch->pc];
}

static bool has_record(const struct search *search, size_t level)
{
    return has_record_in(search, &search->replay->snapshot, level);
}

/* The culprit has its record, and the kernel's check that the walk climbs keeps it from that. */
static bool fails_to_climb(const struct search *search)
{
    const struct frame_record *record = &search->arch->frame_record;
    size_t culprit = search->verdict->culprit, lag = record->progress == PROGRESS_AFTER_REPORTING;
    if (record->progress == PROGRESS_UNCHECKED || search->walk->depth != search->verdict->agreed ||
        culprit < lag || !has_record(search, culprit) || !has_record(search, culprit - lag))
        return false;
    uint64_t own = replay_frame(search->replay, culprit - lag)->registers[record->pointer];
    uint64_t next = replay_frame(search->replay, culprit - lag + 1)->registers[record->pointer];
    return own + record->previous >= next;
}

static bool starts_with_link(const struct search *search)
{
    const struct arch *arch = search->arch;
    return arch->frame_record.link_first && search->walk->depth > 1 &&
           walk_register(search->walk, 1, arch->pc) ==
               replay_frame(search->replay, 0)->registers[arch->link];
}

enum cause record_walk_cause(struct verdict *verdict, const struct replay *replay,
                             const struct walk *walk, uint64_t stack_size)
{
    struct search search = {verdict, replay, walk, replay->snapshot.arch};
    struct snapshot cut = replay->snapshot;
    size_t failed = verdict->culprit;
    cut.stack_size = stack_size;
    if ((failed && replay_frame(replay, failed)->kind == FRAME_INTERRUPTED) ||
        replay_is_trampoline(replay, failed))
        return CAUSE_SIGNAL_FRAME_RECORD;
    if (misuses_link(&search)) {
        verdict->culprit = 0;
        return CAUSE_STALE_LINK_REGISTER;
    }
    if (fails_to_climb(&search))
        return CAUSE_NEXT_RECORD_BELOW;
    /* The link register can hide a missing record for a step, and recursion an extra frame. */
    while (verdict->culprit > 0 && has_record(&search, verdict->culprit))
        verdict->culprit--;
    if (!has_record(&search, verdict->culprit))
        return CAUSE_NO_FRAME_RECORD;
    if (has_record_in(&search, &cut, failed) && starts_with_link(&search))
        return CAUSE_STALE_LINK_REGISTER;
    verdict->culprit = failed;
    return has_record_in(&search, &cut, failed) ? CAUSE_WRONG_RECORD_STEP
                                                : CAUSE_OUTSIDE_STACK_COPY;
}
