#include "harness/command/baseline_flags.h"
#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/inspect_command.h"
#include "harness/command/judging.h"
#include "harness/command/outputs.h"
#include "harness/command/reuse.h"
#include "harness/judge/cells.h"
#include "harness/report/console.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL_STATUS 128

static char *json_path, *save_path;

static const GOptionEntry entries[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, "Keep the recording", "FILE.swr"},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {0},
};

/* A cell's name may end with the one column to judge it by. */
static bool is_asked_for(const struct input *input, const struct column *column)
{
    return !input->column || judging_flags.columns || g_str_equal(input->column, column->name);
}

static bool add_cells(struct results *results, const struct cell *name, struct reader *reader,
                      const struct judge_options *options, GError **error)
{
    g_autoptr(GPtrArray) voters =
        reader->head.lacks_truth ? choose_voters(options, reader->arch) : NULL;
    cleanup_defer_interruption(true);
    bool judged = voters ? cells_compare(results, name, reader, options, voters, error)
                         : cells_judge(results, name, reader, options, error);
    cleanup_defer_interruption(false);
    if (!was_interrupted())
        return judged;
    const struct cell *first = results->cells->pdata[0];
    g_clear_error(error);
    return fail(error, STATUS_UNEXPECTED,
                "interrupted after %" PRIu64 " of %" PRIu64
                " snapshots, so the results are partial",
                first->scores.snapshots + first->scores.unjudged, reader->snapshots);
}

/* Where there is no truth, nothing is worth pinning. */
static bool hold_against_baseline(struct results *results, const struct input *input,
                                  GError **error)
{
    if (input->lacks_truth)
        return fail(error, STATUS_BAD_INPUT, "--baseline needs a truth, and %s has none",
                    input->words->str + 1);
    g_autoptr(expectations) expectations = chosen_expectations();
    return (!baseline_flags.update ||
            expectations_update(expectations, results, COVERS_CHOSEN_CASES, error)) &&
           expectations_apply(expectations, results, error);
}

static void annotate(struct cell *cell, const struct input *input, const struct column *column)
{
    cell->checked = true;
    cell->arguments = explain_arguments(cell, input->words->str, input->guest_words->str);
    cell->inspect =
        inspect_command(cell, input->words->str, input->guest_words->str,
                        !input->live || save_path || !(cell->threaded || input->as_test));
    if (cell->status == CELL_FAIL && !column_counts(column, input->profile) && !input->column &&
        !baseline_flags.directory)
        cell->status = CELL_XFAIL;
}

static bool check_input(struct input *input, struct judge_options options, struct results *results,
                        GError **error)
{
    g_autoptr(GPtrArray) available = g_ptr_array_new(), missing = g_ptr_array_new();
    if (save_path) {
        if (!copy_file(input->recording, save_path, error))
            return false;
        append_flag(g_string_truncate(input->words, 0), "", save_path);
        g_string_truncate(input->guest_words, 0);
    }
    g_autoptr(GPtrArray) usable = usable_columns(&options, input->arch, input->live, error);
    g_autoptr(reader) reader = usable ? reader_open(input->recording, error) : NULL;
    if (!reader)
        return false;
    FOR_EACH (struct column, column, options.columns)
        if (is_asked_for(input, column))
            g_ptr_array_add(list_find(usable, column->name) ? available : missing, column);
    const struct column *absent = missing->len ? missing->pdata[0] : NULL;
    const char *why = absent ? column_skip_reason(options.walk.tools, absent, input->arch) : NULL;
    if (!available->len && why)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", absent->name, why);
    if (!available->len)
        return fail(error, STATUS_BAD_INPUT, "no such unwinder: '%s'", input->column);
    struct cell name = {input->arch->name, input->name, input->profile,
                        .source = input->live ? SOURCE_LIVE : SOURCE_REPLAY};
    g_autoptr(results) own = results_new();
    g_auto(extents) extents;
    extents_init(&extents);
    options.extents = input->is_cell ? NULL : &extents;
    options.walk.reuse = reuse_for(input);
    options.columns = available;
    options.show_progress = true;
    options.modules = chosen_modules();
    options.narrows_status = !input->is_cell || options.modules;
    if (input->lacks_truth && options.modules)
        return fail(error, STATUS_BAD_INPUT, "--module needs a truth, and %s has none",
                    input->words->str + 1);
    bool judged = add_cells(own, &name, reader, &options, error) &&
                  (!baseline_flags.directory || hold_against_baseline(own, input, error));
    for (unsigned i = 0; i < available->len; i++)
        annotate(own->cells->pdata[i], input, available->pdata[i]);
    results_append(results, own);
    FOR_EACH (struct column, column, missing) {
        const char *reason = column_skip_reason(options.walk.tools, column, input->arch);
        cells_add_unjudged(results, &name, &(GPtrArray){(void *[]){column}, 1}, CELL_SKIP,
                           reason ? reason : "set-up could not build this unwinder here");
    }
    return judged;
}

/* As a shell gives it. */
static int status_of_test(const struct input *input)
{
    int status = input->guest_status;
    return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

/* A runner reads the test's standard output, so the report goes to standard error. */
static void print_report(const struct invocation *invocation, const struct results *results)
{
    if (invocation->lends_output)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (g_strcmp0(json_path, "-") == 0)
        return;
    if (was_interrupted())
        print_line(COLOUR_RED,
                   "PARTIAL RESULTS: these are only the snapshots judged before Ctrl-C.");
    print_cells(results);
    print_check_notes(results);
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {
        guest_entries,    program_entries, judging_entries, reuse_entries,
        baseline_options, module_options,  entries,         NULL};
    char **operands;
    struct judge_options options;
    if (!parse_options(invocation, tables, &operands, error) ||
        !judging_options(invocation->tools, &options, error) ||
        !CHECK_OUTPUTS(operands, error, json_path, save_path) || !check_own_baseline_flags(error))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) arches = input_architectures(invocation->tools, operands, error);
    if (!arches ||
        (save_path && arches->len > 1 &&
         !fail(error, STATUS_BAD_INPUT, "--save needs one architecture; choose it with --arch")))
        return STATUS_BAD_INPUT;

    g_autoptr(results) results = results_new();
    bool fine = true;
    int test_status = 0;
    invocation->lends_output = invocation->as_runner && g_strcmp0(json_path, "-") != 0;
    for (unsigned i = 0; i < arches->len && fine; i++) {
        g_autoptr(input) input = input_open(invocation, operands, arches->pdata[i], error);
        fine = input && check_input(input, options, results, error);
        if (fine && input->as_test && !test_status)
            test_status = status_of_test(input);
    }
    progress_clear();
    print_report(invocation, results);
    if (fine && baseline_flags.update)
        say("the baselines in %s are updated", baseline_flags.directory);
    /* A part mustn't replace an earlier whole. */
    if (json_path && results->cells && (!was_interrupted() || g_str_equal(json_path, "-")))
        results_write(results, json_path, fine ? error : NULL);
    if (fine && !*error && results_are_all_skipped(results))
        return fail(error, STATUS_BAD_INPUT, "%s: nothing could be judged", operands[0]);
    return test_status ? (enum status)test_status : results_status(results);
}

const struct command check_command = {
    "check",
    "SOURCE..|OBJECT..|ELF|RECORDING|PERF.DATA|CORE [-- GUEST ARGUMENTS]",
    "Judge the unwinders on your own program, or on a recording.\n"
    "perf.data and core files have no truth, so there they are compared with each other.\n"
    "Without --unwinder, only the DWARF libraries set the status, and perf on a perf.data.\n"
    "With the program after --, it is a test runner: the guest gets stepwind's environment and\n"
    "streams, and if it fails, its status is stepwind's.",
    "  stepwind check mine.c --arch riscv64 --cflags '-Os -msave-restore'\n"
    "  stepwind check ./gzip --sysroot root --max-instructions 1000000 -- -k notes.txt\n"
    "  stepwind check mine.c --arch arm64 --save mine.swr\n"
    "  stepwind check mine.swr --unwinder libdw --json result.json\n"
    "  stepwind check mine.c mine.S --arch arm64 --unwinder cfi\n"
    "  stepwind check mine.c --baseline known --update-baseline\n"
    "  stepwind check main.o libmine.a\n"
    "  stepwind check --unwinder cfi -- ./my-test --its-option\n"
    "  stepwind check perf.data --sysroot root\n",
    run,
};
