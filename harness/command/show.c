#include "harness/command/guest_flags.h"
#include "harness/command/inspection.h"
#include "harness/command/judging.h"
#include "harness/command/outputs.h"
#include "harness/report/listing.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

/* For input that has no truth to show. It needs no set-up. */
#define DEFAULT_UNWINDER "libdw+"

static struct listing listing = {.snapshot = ALL_SNAPSHOTS};
static gboolean folded;
static char *json_path;

static const GOptionEntry entries[] = {
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &listing.function, "Only snapshots in this function",
     "FUNC"},
    {"snapshot", 0, 0, G_OPTION_ARG_INT64, &listing.snapshot, "Only this snapshot", "N"},
    {"folded", 0, 0, G_OPTION_ARG_NONE, &folded, "Count the stacks, for flame graph tools", NULL},
    {"lines", 0, 0, G_OPTION_ARG_NONE, &listing.lines, "Add source lines and inlined calls", NULL},
    {"syscalls", 0, 0, G_OPTION_ARG_NONE, &listing.syscalls,
     "Only system calls, with their arguments and results", NULL},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write JSON in place of the text", "FILE"},
    {0},
};

/* On standard error, so that the chains can still be piped to tools that read perf's. */
static void say_whose_chains(const struct listing *listing)
{
    uint64_t recorded = listing->as_recorded, unwound = listing->listed - recorded;
    if (fflush(stdout) != 0 || ferror(stdout))
        return;
    if (!recorded)
        say("no truth: these chains are %s's", listing->column->name);
    else if (!unwound)
        say("no truth: these chains are as the kernel recorded them");
    else
        say("no truth: %" PRIu64 " chains are %s's, and %" PRIu64 " as the kernel recorded them",
            unwound, listing->column->name, recorded);
}

/* What could be read is given even if it fails. A choice that matches nothing is a failure. */
static bool show(struct reader *reader, GError **error)
{
    bool whole = (json_path ? write_listing_json(&listing, reader, json_path, error)
                            : (folded ? print_folded : print_listing)(&listing, reader, error)) &&
                 import_was_whole(reader, error);
    if (listing.listed && reader->head.lacks_truth)
        say_whose_chains(&listing);
    if (listing.lost)
        say("the truth of %" PRIu64 " of these snapshots is lost; `check` says where",
            listing.lost);
    if (whole && listing.syscalls && reader->head.stride > 1)
        say("only one instruction in %" PRIu64 " was kept, so most system calls are missing",
            reader->head.stride);
    return whole && check_listed(&listing, reader, error);
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, judging_entries, guest_entries, program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) ||
        !CHECK_OUTPUTS(operands, error, json_path) ||
        (folded && json_path &&
         !fail(error, STATUS_BAD_INPUT, "--folded and --json are two formats; give one")))
        return STATUS_BAD_INPUT;
    g_autoptr(inspection) inspection = inspection_open(invocation, operands, error);
    if (!inspection)
        return STATUS_BAD_INPUT;
    const struct input *input = inspection->input;
    struct judge_options options = inspection->options;
    if (judging_flags.columns) {
        if (options.columns->len > 1)
            return fail(error, STATUS_BAD_INPUT, "show takes one unwinder at a time");
        if (!columns_set_up(input->tools, options.columns, input->arch, error))
            return STATUS_BAD_INPUT;
        listing.column = options.columns->pdata[0];
    } else if (input->lacks_truth) {
        listing.column = builtin_column(DEFAULT_UNWINDER);
    }
    listing.walk = options.walk;
    progress_clear();
    g_autoptr(reader) reader = reader_open(input->recording, error);
    if (!reader || !show(reader, error))
        return STATUS_BAD_INPUT;
    return listing.lost ? STATUS_UNEXPECTED : STATUS_EXPECTED;
}

const struct command show_command = {
    "show",
    "FILE|CELL",
    "Print callchains: the true ones, or those that an unwinder finds.\n"
    "It takes whatever check takes, or a cell of the matrix as ARCH/CASE/PROFILE.",
    "  stepwind show mine.swr --at compare\n"
    "  stepwind show riscv64/plt/O2 --snapshot 41 --unwinder libdw\n"
    "  stepwind show mine.c --arch csky --syscalls\n"
    "  stepwind show core ./mine --sysroot root\n"
    "  stepwind show mine.swr --folded | flamegraph.pl >mine.svg\n",
    run,
};
