#include "harness/bench/timing.h"
#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/command/outputs.h"
#include "harness/report/formats.h"
#include "harness/results/results.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"
#include "harness/toolchain/tools.h"

#define DEFAULT_SAMPLES 8192

static char **workload_names;
static char *json_path, *compare_path;
static int rounds = 5, samples = INT_MIN;
static double tolerance = 25;
static gboolean exact_too;

static const GOptionEntry entries[] = {
    {"workload", 'w', 0, G_OPTION_ARG_FILENAME_ARRAY, &workload_names,
     "shallow, deep, coroutines or real (all four)", "W,.."},
    {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Time each unwinder N times (5)", "N"},
    {"samples", 0, 0, G_OPTION_ARG_INT, &samples, "Walk at most N snapshots of a workload (8192)",
     "N"},
    {"where-exact", 0, 0, G_OPTION_ARG_NONE, &exact_too,
     "Time again on the snapshots that every unwinder gets right", NULL},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {"compare", 0, 0, G_OPTION_ARG_FILENAME, &compare_path,
     "Fail if slower or less exact than these results", "OLD.json"},
    {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance,
     "How much slower, beyond the spread, is still noise (25)", "PERCENT"},
    {0},
};

static bool check_flags(char *const *files, GError **error)
{
    if (rounds < 1 || rounds > MAX_ROUNDS)
        return fail(error, STATUS_BAD_INPUT, "--rounds must be from 1 to %d", MAX_ROUNDS);
    if (samples != INT_MIN && (samples < 1 || samples > MAX_SAMPLES))
        return fail(error, STATUS_BAD_INPUT, "--samples must be from 1 to %d", MAX_SAMPLES);
    if (!(tolerance >= 0))
        return fail(error, STATUS_BAD_INPUT, "--tolerance can't be negative");
    if (*files && workload_names)
        return fail(error, STATUS_BAD_INPUT, "give files or --workload, not both");
    return check_guest_flags(error) && CHECK_OUTPUTS(files, error, json_path) &&
           CHECK_OUTPUTS(((char *[]){compare_path, NULL}), error, json_path) &&
           (*files || check_flags_apply(INPUT_CELL, "a built-in workload", NULL, error));
}

static bool time_recording(const char *path, const char *name, unsigned usual_samples,
                           const struct timing_options *options, struct benchmark *bench,
                           GError **error)
{
    g_autoptr(workload) whole =
        workload_sample(path, name, samples > 0 ? (unsigned)samples : usual_samples, error);
    if (!whole || !columns_set_up(options->walk.tools, options->columns, whole->arch, error) ||
        !time_unwinders(whole, options, bench, error))
        return false;
    if (!exact_too)
        return true;
    g_autoptr(workload) exact = where_all_are_exact(whole, options, error);
    return exact && time_unwinders(exact, options, bench, error);
}

static bool time_programs(const struct timing_options *options, struct benchmark *bench,
                          GError **error)
{
    struct guest_tools tools = chosen_guest_tools(options->walk.tools);
    g_autoptr(GPtrArray) arches = choose_architectures(guest_flags.architectures, error);
    g_autoptr(GPtrArray) programs = arches ? programs_choose(workload_names, error) : NULL;
    if (!programs)
        return false;
    for (unsigned i = arches->len; !guest_flags.architectures && i-- > 0;)
        if (is_slow_to_set_up(tools.pinned, arches->pdata[i]))
            g_ptr_array_remove_index(arches, i);
    bool fine = programs_prepare(programs, arches, &tools, judging_flags.jobs, error);
    for (unsigned i = 0; fine && i < programs->len * arches->len; i++) {
        const struct program *program = programs->pdata[i / arches->len];
        const struct arch *arch = arches->pdata[i % arches->len];
        progress_show("recording %s on %s", program->name, arch->name);
        g_autofree char *directory = scratch_directory(error);
        g_autofree char *path =
            directory ? program_record(program, arch, &tools, directory, error) : NULL;
        fine = path && time_recording(path, program->name, program->samples, options, bench, error);
    }
    return fine;
}

static bool time_file(const struct invocation *invocation, char *file,
                      const struct timing_options *options, struct benchmark *bench, GError **error)
{
    char *operands[] = {file, NULL};
    g_autoptr(GPtrArray) arches = input_architectures(invocation->tools, operands, error);
    FOR_EACH (const struct arch, arch, arches) {
        g_autoptr(input) input = input_open(invocation, operands, arch, error);
        if (!input ||
            !time_recording(input->recording, file, DEFAULT_SAMPLES, options, bench, error))
            return false;
    }
    return arches;
}

static void say_regression(const struct regression *worse)
{
    const char *name = bench_result_name(worse->result);
    if (worse->kind == REGRESSION_UNTIMED)
        say("regression: %s: %s", name, worse->result->reason);
    else if (worse->kind == REGRESSION_EXACTNESS)
        say("regression: %s: %.2f%% exact, down from %.2f%%", name, 100 * worse->now,
            100 * worse->before);
    else
        say("regression: %s, %s: %.1f ns a frame, up %.0f%% from %.1f", name,
            worse->kind == REGRESSION_WARM ? "warm" : "cold", worse->now,
            100 * (worse->now / worse->before - 1), worse->before);
}

static enum status compare(const struct benchmark *old, const struct benchmark *bench,
                           GError **error)
{
    g_autoptr(GPtrArray) regressions = g_ptr_array_new_with_free_func(g_free);
    unsigned compared = benchmark_compare(old, bench, tolerance, regressions);
    if (!compared)
        return fail(error, STATUS_BAD_INPUT, "%s has none of these results", compare_path);
    if (!old->processor || old->processor != bench->processor)
        say("%s may be from another processor", compare_path);
    FOR_EACH (const struct regression, regression, regressions)
        say_regression(regression);
    if (!regressions->len)
        say("no regression in the %u results that %s has too", compared, compare_path);
    return regressions->len ? STATUS_UNEXPECTED : STATUS_EXPECTED;
}

static enum status conclude(const struct benchmark *bench, const struct benchmark *old,
                            GError **error)
{
    g_autoptr(GString) table = g_string_new(NULL);
    progress_clear();
    bench_print(table, bench);
    if (g_strcmp0(json_path, "-") != 0)
        printf("%.*s", (int)table->len - 1, table->str);
    (void)fflush(stdout);
    if (json_path && !fields_write(bench, benchmark_fields, json_path, error))
        return STATUS_BROKEN_TOOLS;
    if (old)
        return compare(old, bench, error);
    FOR_EACH (const struct bench_result, result, bench->results)
        if (!result->timed)
            return STATUS_UNEXPECTED;
    return STATUS_EXPECTED;
}

static enum status bench(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, guest_entries, program_entries, judging_entries, NULL};
    struct judge_options judge;
    char **files;
    if (!parse_options(invocation, tables, &files, error) ||
        !judging_options(invocation->tools, &judge, error) || !check_flags(files, error))
        return STATUS_BAD_INPUT;
    g_autoptr(results) old = compare_path ? results_load(compare_path, error) : NULL;
    if (compare_path && !old)
        return STATUS_BAD_INPUT;
    if (old && !old->bench)
        return fail(error, STATUS_BAD_INPUT, "%s: not the results of bench", compare_path);

    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    FOR_EACH (struct column, column, judge.columns) {
        if (column->origin != ORIGIN_PERF && !column->in_process)
            g_ptr_array_add(timed, column);
        else if (column_counts(column, NULL))
            return fail(error, STATUS_BAD_INPUT,
                        column->in_process
                            ? "%s runs under QEMU, where its speed says nothing"
                            : "%s is a whole program, and its walks can't be timed apart",
                        column->name);
    }
    struct timing_options options = {timed, judge.walk, rounds};
    g_auto(benchmark) results = benchmark_start(&options);
    bool fine = *files || time_programs(&options, &results, error);
    for (; fine && *files; files++)
        fine = time_file(invocation, *files, &options, &results, error);
    return fine ? conclude(&results, old ? old->bench : NULL, error) : STATUS_BAD_INPUT;
}

const struct command bench_command = {
    "bench",
    "[FILE...]",
    "Time the unwinders on the same snapshots, with their exactness beside.\n"
    "Each FILE is a workload: a recording, or anything else that check takes.",
    "  stepwind bench --json before.json\n"
    "  stepwind bench --arch arm64 --workload real --unwinder libdw,./mine.so\n"
    "  stepwind bench --libdw ~/elfutils/install --compare before.json\n"
    "  stepwind bench server.swr\n",
    bench,
};
