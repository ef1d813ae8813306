#include "harness/explain/listing.h"

#include "harness/names/functions.h"
#include "harness/support/terminal.h"

struct listing_pass {
    struct listing *listing;
    bool lacks_truth;
    listing_visitor *visit;
    void *data;
    bool ended;
};

static bool is_in_function(const struct replay *replay, const char *wanted)
{
    uint64_t pc = snapshot_pc(&replay->snapshot);
    struct place place = place_of(replay->snapshot.modules, pc);
    struct named_function function = function_in(place.module, pc);
    FOR_EACH (const uint64_t, entry,
              function.name ? function_entries(place.module->file, wanted) : NULL)
        if (*entry == function.start)
            return true;
    return g_str_equal(place_function_name(place), wanted);
}

static bool visit_snapshot(const struct listing_pass *pass, const struct replay *replay,
                           const struct walk *walk)
{
    g_autoptr(note) note = pass->lacks_truth ? note_of(replay) : NULL;
    g_autoptr(system_call) call = system_call_of(replay);
    struct verdict verdict;
    struct walk recorded;
    bool wrong = walk && replay->batch->truth && !replay->truth.unjudged &&
                 !verdict_compare(&verdict, replay, walk);
    if (note && !can_be_unwound(&replay->snapshot)) {
        recorded = recorded_walk(replay, note);
        walk = &recorded;
        pass->listing->as_recorded++;
    } else if (note && walk && !walk->depth) {
        /* libdw doesn't even start where there is no module. The pc is known all the same. */
        walk = NULL;
    }
    g_autoptr(GArray) callchain = callchain_of(replay, walk);
    pass->listing->listed++;
    pass->listing->lost += !walk && is_lost(replay->truth.unjudged);
    return pass->visit(pass->data,
                       &(struct listed_snapshot){replay, callchain, note, wrong ? &verdict : NULL,
                                                 call, !walk && !note});
}

static bool list_snapshot(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct listing_pass *pass = argument;
    const struct listing *listing = pass->listing;
    bool any = listing->snapshot == ALL_SNAPSHOTS;
    if ((any || replay->number == (uint64_t)listing->snapshot) &&
        (!listing->syscalls || replay->at_syscall) &&
        (!listing->function || is_in_function(replay, listing->function)))
        pass->ended = !visit_snapshot(pass, replay, walk);
    return (any || replay->number < (uint64_t)listing->snapshot) && !pass->ended;
}

static bool list_batch(struct listing_pass *pass, const struct arch *arch,
                       const struct batch *batch, GError **error)
{
    const struct listing *listing = pass->listing;
    if (listing->column)
        return walk_batch(listing->column, arch, batch, &listing->walk, list_snapshot, pass, error);
    g_auto(replay) replay;
    GError *cause = NULL;
    replay_init(&replay, arch, batch);
    while (replay_next(&replay, &cause) && list_snapshot(pass, &replay, NULL))
        continue;
    return pass_on(error, cause);
}

bool list_snapshots(struct listing *listing, struct reader *reader, listing_visitor *visit,
                    void *data, GError **error)
{
    struct listing_pass pass = {listing, reader->head.lacks_truth, visit, data, false};
    GError *cause = NULL;
    reader->wanted = MAX(listing->snapshot, 0);
    while (!pass.ended) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (batch && !list_batch(&pass, reader->arch, batch, error))
            return fail_in(error, "%s: ", reader->name);
        pass.ended |= !batch || listing->snapshot != ALL_SNAPSHOTS;
    }
    return pass_on(error, cause);
}

bool check_listed(const struct listing *listing, const struct reader *reader, GError **error)
{
    g_autofree char *program = printable(head_program(&reader->head, "guest"));
    bool any = listing->snapshot == ALL_SNAPSHOTS;
    if (listing->listed)
        return true;
    if (listing->syscalls)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", program,
                    reader->head.lacks_truth ? "perf.data and core files don't record system calls"
                    : listing->function || !any
                        ? "no system call is among the chosen snapshots"
                        : "no system call is made in the window; --from _start opens it earlier");
    if (listing->function)
        return fail(error, STATUS_BAD_INPUT, "%s: no %ssnapshot is in a function named '%s'",
                    program, any ? "" : "such ", listing->function);
    if (any)
        return fail(error, STATUS_BAD_INPUT, "%s: it has no snapshots", reader->name);
    return fail(error, STATUS_BAD_INPUT, "%s: it has no snapshot %" PRId64, program,
                listing->snapshot);
}
