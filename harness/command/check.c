#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/judge/agreement.h"
#include "harness/report/console.h"
#include "harness/results/results.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

static char *json_path, *save_path;

static const GOptionEntry entries[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, "Keep the recording", "FILE.swr"},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {0},
};

/* A recording can be judged where no tool can be had, by the unwinders that need none. */
static bool choose_available(GPtrArray *available, GPtrArray *missing, const struct input *input,
                             const GPtrArray *wanted, GError **error)
{
    bool optional = !input->live && !judging_flags.columns && !judging_flags.libunwind;
    if (!set_up_unwinders(wanted, input->arch, optional ? NULL : error) && !optional)
        return false;
    for (unsigned i = 0; i < wanted->len; i++) {
        const struct column *column = wanted->pdata[i];
        g_autofree char *back_end = column_back_end(column, input->arch);
        if (!input->column || judging_flags.columns || g_str_equal(input->column, column->name))
            g_ptr_array_add(back_end ? available : missing, wanted->pdata[i]);
    }
    return available->len || fail(error, STATUS_BAD_INPUT, "no such unwinder: '%s'", input->column);
}

static bool add_cells(json_t *results, const struct cell_name *name, struct reader *reader,
                      const struct judge_options *options, GError **error)
{
    if (!reader->head.lacks_truth)
        return cells_judge(results, name, reader, options, error);
    g_autoptr(GPtrArray) voters = choose_witnesses(options->columns, reader->arch);
    return cells_compare(results, name, reader, options, voters, error);
}

static void annotate(json_t *cell, const struct input *input, const struct column *column)
{
    const json_t *worst = json_array_get(json_object_get(cell, "mismatches"), 0);
    if (!worst)
        return;
    g_autofree char *inspect = inspect_command(input->words->str, input->guest_words->str,
                                               column->name, number_of(worst, "first"));
    json_object_set_new(cell, "inspect", json_string(inspect));
    if (cell_is_judged(cell) && !(column->traits & USES_DWARF) && !judging_flags.columns &&
        !input->column)
        json_object_set_new(cell, "status", json_string("xfail"));
}

static bool check_input(struct input *input, struct judge_options options, json_t *results,
                        GError **error)
{
    g_autoptr(GPtrArray) available = g_ptr_array_new(), missing = g_ptr_array_new();
    if (save_path) {
        if (!copy_file(input->recording, save_path, error))
            return false;
        append_flag(g_string_truncate(input->words, 0), "", save_path);
        g_string_truncate(input->guest_words, 0);
    }
    if (!choose_available(available, missing, input, options.columns, error))
        return false;
    g_autoptr(reader) reader = reader_open(input->recording, error);
    if (!reader)
        return false;
    struct cell_name name = {input->arch, input->name, input->profile,
                             input->live ? "live" : "replay"};
    size_t first = json_array_size(results_cells(results));
    options.columns = available;
    options.show_progress = true;
    bool judged = add_cells(results, &name, reader, &options, error);
    for (unsigned i = 0; i < available->len; i++)
        annotate(json_array_get(results_cells(results), first + i), input, available->pdata[i]);
    cells_add_unjudged(results, &name, missing, "skip",
                       "set-up could not build this unwinder here");
    return judged;
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {guest_entries, program_entries, judging_entries, entries, NULL};
    char **operands;
    struct judge_options options;
    if (!parse_options(invocation, tables, &operands, error) || !judging_options(&options, error) ||
        !check_output(json_path, error) || !check_output(save_path, error))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) arches = input_architectures(operands, error);
    if (!arches ||
        (save_path && arches->len > 1 &&
         !fail(error, STATUS_BAD_INPUT, "--save needs one architecture; choose it with --arch")))
        return STATUS_BAD_INPUT;

    json_auto_t *results = results_new();
    bool fine = true;
    for (unsigned i = 0; i < arches->len && fine; i++) {
        g_autoptr(input) input = input_open(invocation, operands, arches->pdata[i], error);
        fine = input && check_input(input, options, results, error);
    }
    progress_clear();
    if (g_strcmp0(json_path, "-") != 0)
        print_cells(results);
    if (json_path && json_array_size(results_cells(results)))
        write_json(results, json_path, fine ? error : NULL);
    return results_status(results);
}

const struct command check_command = {
    "check",
    "SOURCE..|ELF|RECORDING|PERF.DATA|CORE [-- GUEST ARGUMENTS]",
    "Judge the unwinders on your own program, or on a recording.\n"
    "perf.data and core files have no truth, so there they are compared with each other.\n"
    "Without --unwinder every column is shown, but only the DWARF ones set the status.",
    "  stepwind check mine.c --arch riscv64 --cflags '-Os -msave-restore'\n"
    "  stepwind check ./gzip --sysroot root --max-instructions 1000000 -- -k notes.txt\n"
    "  stepwind check mine.c --arch arm64 --save mine.swr\n"
    "  stepwind check mine.swr --unwinder libdw --json result.json\n"
    "  stepwind check perf.data --sysroot root\n",
    run,
};
