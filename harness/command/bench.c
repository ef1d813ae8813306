#include "harness/bench/figures.h"
#include "harness/bench/timing.h"
#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/report/loading.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"
#include "harness/toolchain/tools.h"

#define DEFAULT_SAMPLES 8192
#define MAX_ROUNDS 1000

static char **workload_names;
static char *json_path, *compare_path;
static int rounds = 5, samples = INT_MIN;
static double tolerance = 25;
static gboolean exact_too;

static const GOptionEntry entries[] = {
    {"workload", 'w', 0, G_OPTION_ARG_FILENAME_ARRAY, &workload_names,
     "shallow, deep or real (all three)", "W,.."},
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
    return check_guest_flags(error) && check_output(json_path, error);
}

static bool time_recording(const char *path, const char *name, unsigned usual_samples,
                           const struct race_options *options, json_t *bench, GError **error)
{
    g_autoptr(workload) whole =
        workload_sample(path, name, samples > 0 ? (unsigned)samples : usual_samples, error);
    if (!whole || !set_up_unwinders(options->columns, whole->arch, error) ||
        !race(whole, options, bench, error))
        return false;
    if (!exact_too)
        return true;
    g_autoptr(workload) exact = where_all_are_exact(whole, options, error);
    return exact && race(exact, options, bench, error);
}

static bool time_programs(const struct race_options *options, json_t *bench, GError **error)
{
    struct job_tools tools = chosen_job_tools();
    g_autoptr(GPtrArray) arches = choose_architectures(guest_flags.architectures, error);
    g_autoptr(GPtrArray) programs = arches ? programs_choose(workload_names, error) : NULL;
    if (!programs)
        return false;
    for (unsigned i = arches->len; !guest_flags.architectures && i-- > 0;)
        if (is_slow_to_set_up(arches->pdata[i]))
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
                      const struct race_options *options, json_t *bench, GError **error)
{
    char *operands[] = {file, NULL};
    g_autofree char *name = g_utf8_make_valid(file, -1);
    g_autoptr(GPtrArray) arches = input_architectures(operands, error);
    for (unsigned i = 0; arches && i < arches->len; i++) {
        g_autoptr(input) input = input_open(invocation, operands, arches->pdata[i], error);
        if (!input ||
            !time_recording(input->recording, name, DEFAULT_SAMPLES, options, bench, error))
            return false;
    }
    return arches;
}

static enum status compare(const json_t *old, const json_t *bench, GError **error)
{
    unsigned compared;
    g_autoptr(GPtrArray) worse = bench_regressions(old, bench, tolerance, &compared);
    if (!compared)
        return fail(error, STATUS_BAD_INPUT, "%s has none of these results", compare_path);
    if (!json_equal(json_object_get(old, "processor"), json_object_get(bench, "processor")))
        say("%s may be from another processor", compare_path);
    for (unsigned i = 0; i < worse->len; i++)
        say("regression: %s", (char *)worse->pdata[i]);
    if (!worse->len)
        say("no regression in the %u results that %s has too", compared, compare_path);
    return worse->len ? STATUS_UNEXPECTED : STATUS_EXPECTED;
}

static enum status conclude(const json_t *bench, const json_t *old, GError **error)
{
    g_autoptr(GString) table = g_string_new(NULL);
    const json_t *result;
    size_t i;
    progress_clear();
    bench_print(table, bench);
    if (g_strcmp0(json_path, "-") != 0)
        printf("%.*s", (int)table->len - 1, table->str);
    (void)fflush(stdout);
    if (json_path && !write_json(bench, json_path, error))
        return STATUS_BROKEN_TOOLS;
    if (old)
        return compare(old, bench, error);
    json_array_foreach (bench_results(bench), i, result)
        if (json_object_get(result, "reason"))
            return STATUS_UNEXPECTED;
    return STATUS_EXPECTED;
}

static enum status bench(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, guest_entries, program_entries, judging_entries, NULL};
    struct judge_options judge;
    char **files;
    if (!parse_options(invocation, tables, &files, error) || !judging_options(&judge, error) ||
        !check_flags(files, error))
        return STATUS_BAD_INPUT;
    json_auto_t *old = compare_path ? results_load(compare_path, error) : NULL;
    if (compare_path && !old)
        return STATUS_BAD_INPUT;
    if (old && !results_bench(old))
        return fail(error, STATUS_BAD_INPUT, "%s: not the results of bench", compare_path);

    struct race_options options = {judge.columns, judge.walk, rounds};
    json_auto_t *results = bench_new(&options);
    bool fine = *files || time_programs(&options, results, error);
    for (; fine && *files; files++)
        fine = time_file(invocation, *files, &options, results, error);
    return fine ? conclude(results, results_bench(old), error) : STATUS_BAD_INPUT;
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
