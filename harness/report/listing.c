#include "harness/report/listing.h"

#include "harness/judge/verdict.h"
#include "harness/recording/note.h"
#include "harness/report/listing_json.h"
#include "harness/report/sample_listing.h"
#include "harness/report/syscall_text.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

/* Where there is no truth to show. It needs no set-up. */
#define DEFAULT_UNWINDER "libdw+"

struct listing {
    const struct listing_options *options;
    const char *program;
    GArray *links;
    GTree *folded;
    const struct column *column;
    bool has_truth;
    uint64_t shown, unwound;
    FILE *json; /* or NULL */
};

static bool is_in_function(const struct replay *replay, const char *function)
{
    struct place place = place_of(replay->snapshot.modules, snapshot_pc(&replay->snapshot));
    return place.symbol ? symbol_is_named(place.symbol, place.module->file, function)
                        : g_str_equal(place_function_name(place), function);
}

static void print_remark(const struct replay *replay, const struct walk *walk)
{
    struct verdict verdict;
    if (replay->truth.unjudged) {
        printf(" unjudged, %s", unjudged_reasons[replay->truth.unjudged].phrase);
        if (is_lost(replay->truth.unjudged))
            printf(" (0x%" PRIx64 ")", replay->truth.lost_at);
    } else if (walk && replay->batch->truth && !verdict_compare(&verdict, replay, walk)) {
        print_coloured(COLOUR_RED, " %s at frame %zu", kind_names[verdict.kind], verdict.agreed);
    }
}

static void list_chain(struct listing *listing, const struct replay *replay,
                       const struct walk *walk)
{
    listing->links = callchain_of(replay, walk);
    if (listing->options->folded || listing->json)
        return;
    printf("%s %5u snapshot %" PRIu64 ":", listing->program, replay->batch->thread, replay->number);
    if (listing->options->syscalls) {
        json_auto_t *call = syscall_of(replay);
        g_autofree char *text = syscall_text(call);
        printf(" %s", text);
    }
    print_remark(replay, walk);
    printf("\n");
    print_links(listing->links);
    printf("\n");
}

static void list_sample(struct listing *listing, const struct replay *replay,
                        const struct walk *walk)
{
    g_autoptr(note) note = note_of(replay);
    listing->unwound += can_be_unwound(&replay->snapshot);
    listing->links = sample_links(replay, note, walk);
    if (!listing->options->folded && !listing->json)
        print_sample(replay, note, listing->program, listing->links);
}

static bool list_snapshot(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct listing *listing = argument;
    const struct listing_options *options = listing->options;
    bool any = options->snapshot == ALL_SNAPSHOTS;
    if ((any || replay->number == (uint64_t)options->snapshot) &&
        (!options->syscalls || replay->at_syscall) &&
        (!options->function || is_in_function(replay, options->function))) {
        listing->shown++;
        (listing->has_truth ? list_chain : list_sample)(listing, replay, walk);
        if (options->folded)
            folded_add(listing->folded, listing->links);
        if (listing->json)
            listing_json_add(listing->json, replay, listing->links, listing->shown == 1);
        g_array_unref(listing->links);
    }
    return (any || replay->number < (uint64_t)options->snapshot) && !ferror(stdout);
}

static bool list_batch(struct listing *listing, const struct reader *reader,
                       const struct batch *batch, GError **error)
{
    const struct listing_options *options = listing->options;
    if (listing->column)
        return walk_batch(listing->column, reader->arch, batch, &options->walk, list_snapshot,
                          listing, error);
    g_auto(replay) replay;
    GError *cause = NULL;
    replay_init(&replay, reader->arch, batch);
    while (replay_next(&replay, &cause) && list_snapshot(listing, &replay, NULL))
        continue;
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

static bool list_all(struct listing *listing, struct reader *reader, GError **error)
{
    gint64 wanted = listing->options->snapshot;
    GError *cause = NULL;
    reader->wanted = MAX(wanted, 0);
    for (bool more = true; more && !ferror(stdout);) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (batch && !list_batch(listing, reader, batch, error))
            return fail_in(error, "%s: ", reader->name);
        more = batch && wanted == ALL_SNAPSHOTS;
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

/* What came before any damage is kept. */
static bool list_as_json(struct listing *listing, struct reader *reader, GError **error)
{
    g_autoptr(output) output = output_open(listing->options->json_path, error);
    if (!output)
        return false;
    listing->json = output->stream;
    listing_json_start(output->stream, reader->arch,
                       listing->column ? listing->column->name : "truth");
    bool whole = list_all(listing, reader, error);
    listing_json_end(output->stream);
    return (!listing->shown || output_commit(output, whole ? error : NULL)) && whole;
}

static const struct column *default_unwinder(void)
{
    g_autoptr(GPtrArray) chosen = columns_choose((char *[]){DEFAULT_UNWINDER, NULL}, NULL);
    return chosen->pdata[0];
}

/* On standard error, so that the chains can still be piped to tools that read perf's. */
static void say_whose_chains(const struct listing *listing)
{
    uint64_t recorded = listing->shown - listing->unwound;
    if (fflush(stdout) != 0 || ferror(stdout))
        return;
    if (!recorded)
        say("no truth: these chains are %s's", listing->column->name);
    else if (!listing->unwound)
        say("no truth: these chains are as the kernel recorded them");
    else
        say("no truth: %" PRIu64 " chains are %s's, and %" PRIu64 " as the kernel recorded them",
            listing->unwound, listing->column->name, recorded);
}

static bool account_for_syscalls(const struct listing *listing, const struct reader *reader,
                                 GError **error)
{
    const struct listing_options *options = listing->options;
    uint64_t stride = reader->head.stride;
    (void)fflush(stdout);
    if (stride > 1)
        say("only one instruction in %" PRIu64 " was kept, so most system calls are missing",
            stride);
    if (listing->shown)
        return true;
    return fail(error, STATUS_BAD_INPUT, "%s: %s", listing->program,
                !listing->has_truth ? "perf.data and core files don't record system calls"
                : options->function || options->snapshot != ALL_SNAPSHOTS
                    ? "no system call is among the chosen snapshots"
                    : "no system call is made in the window; --from _start opens it earlier");
}

bool print_listing(struct reader *reader, const struct listing_options *options, GError **error)
{
    g_autofree char *program = printable(head_program(&reader->head, "guest"));
    g_autoptr(GTree) folded = folded_new();
    struct listing listing = {options, program,         NULL,
                              folded,  options->column, .has_truth = !reader->head.lacks_truth};
    if (!listing.has_truth && !listing.column)
        listing.column = default_unwinder();
    bool whole = (options->json_path ? list_as_json : list_all)(&listing, reader, error) &&
                 import_was_whole(reader, error);
    folded_print(folded);
    if (listing.shown && !listing.has_truth)
        say_whose_chains(&listing);
    if (whole && options->syscalls)
        return account_for_syscalls(&listing, reader, error);
    if (!whole || listing.shown)
        return whole;
    if (options->function)
        return fail(error, STATUS_BAD_INPUT, "%s: no %ssnapshot is in a function named '%s'",
                    program, options->snapshot == ALL_SNAPSHOTS ? "" : "such ", options->function);
    if (options->snapshot == ALL_SNAPSHOTS)
        return fail(error, STATUS_BAD_INPUT, "%s: it has no snapshots", reader->name);
    return fail(error, STATUS_BAD_INPUT, "%s: it has no snapshot %" PRId64, program,
                options->snapshot);
}
