#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/judge/causes.h"
#include "harness/judge/expectations.h"
#include "harness/report/console.h"
#include "harness/report/results.h"
#include "harness/suite/matrix.h"
#include "harness/suite/tools.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

static char **case_globs, **profile_names;
static char *json_path, *baseline_directory;
static gboolean update_baseline;

static const GOptionEntry entries[] = {
    {"case", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &case_globs, "Only the cases that match",
     "GLOB,.."},
    {"profile", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &profile_names,
     "These profiles, or all (the quick ones)", "P,.."},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_directory, "Use the baselines in DIR",
     "DIR"},
    {"update-baseline", 0, 0, G_OPTION_ARG_NONE, &update_baseline,
     "Rewrite the baselines of the cells that are run", NULL},
    {0},
};

static bool check_flags(GError **error)
{
    if (update_baseline && judging_flags.stack_size)
        return fail(error, STATUS_BAD_INPUT,
                    "baselines are made with the whole stack, not --stack-size");
    if (baseline_directory && !update_baseline &&
        !g_file_test(baseline_directory, G_FILE_TEST_IS_DIR))
        return fail(error, STATUS_BAD_INPUT, "--baseline %s: no such directory",
                    baseline_directory);
    return check_guest_flags(error) && check_output(json_path, error) && causes_load(error);
}

static GArray *plan(const struct catalogue *catalogue, GError **error)
{
    g_autoptr(GPtrArray) arches = choose_architectures(guest_flags.architectures, error);
    g_autoptr(GPtrArray) cases = arches ? choose_cases(catalogue, case_globs, error) : NULL;
    g_autoptr(GPtrArray) profiles = cases ? choose_profiles(catalogue, profile_names, error) : NULL;
    if (!profiles)
        return NULL;
    for (unsigned i = arches->len; !guest_flags.architectures && i-- > 0;)
        if (is_slow_to_set_up(arches->pdata[i]))
            g_ptr_array_remove_index(arches, i);
    g_autoptr(GArray) jobs = matrix_plan(arches, cases, profiles);
    if (jobs->len)
        return g_steal_pointer(&jobs);
    g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                "nothing to run: those profiles are for other architectures");
    return NULL;
}

/* A malformed baseline is better found before the run than after it. */
static bool load_baselines(struct expectations *expectations, const GArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        if (!expectations_get(expectations, job->arch->name, job->profile->name, error))
            return false;
    }
    return true;
}

static void add_commands(json_t *cell)
{
    const char *arch = text_of(cell, "arch"), *unwinder = text_of(cell, "unwinder");
    g_autoptr(GString) reproduce = g_string_new(own_command()), words = g_string_new(NULL);
    g_string_append_printf(reproduce, " run --arch %s", arch);
    append_flag(reproduce, "--case", text_of(cell, "case"));
    append_flag(reproduce, "--profile", text_of(cell, "profile"));
    append_judging_flags(reproduce, unwinder);
    append_guest_flags(reproduce);
    append_flag(reproduce, "--baseline", baseline_directory);
    json_object_set_new(cell, "reproduce", json_string(reproduce->str));

    const json_t *example = json_array_get(json_object_get(cell, "changes"), 0);
    if (!json_object_get(example, "first"))
        example = json_array_get(json_object_get(cell, "mismatches"), 0);
    g_autofree char *name =
        g_strjoin("/", arch, text_of(cell, "case"), text_of(cell, "profile"), NULL);
    append_flag(words, "", name);
    append_guest_flags(words);
    g_autofree char *inspect =
        inspect_command(words->str, "", unwinder, number_of(example, "first"));
    if (example)
        json_object_set_new(cell, "inspect", json_string(inspect));
}

static bool conclude(struct expectations *expectations, json_t *results, bool complete,
                     GError **error)
{
    if (update_baseline && complete &&
        !expectations_update(expectations, results, !case_globs, error))
        return false;
    if (!expectations_apply(expectations, results, error))
        return false;
    json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            add_commands(cell);
    if (complete && g_strcmp0(json_path, "-") != 0)
        print_matrix(results);
    if (update_baseline && complete)
        say("the baselines in %s are updated", expectations->directory);
    return !json_path || write_json(results, json_path, error);
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, guest_entries, judging_entries, NULL};
    struct matrix_options options;
    if (!parse_options(invocation, tables, NULL, error) ||
        !judging_options(&options.judge, error) || !check_flags(error))
        return STATUS_BAD_INPUT;
    options.tools = chosen_job_tools();
    options.timeout = guest_flags.timeout;
    g_autoptr(catalogue) catalogue = catalogue_load(guest_flags.profiles, error);
    g_autoptr(GArray) jobs = catalogue ? plan(catalogue, error) : NULL;
    g_autoptr(expectations) expectations = expectations_new(baseline_directory);
    if (!jobs || !load_baselines(expectations, jobs, error))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) components = matrix_components(jobs, options.judge.unwinders);
    if (!tools_set_up(components, error))
        return STATUS_BROKEN_TOOLS;

    json_auto_t *results = results_new();
    bool complete = matrix_run(jobs, &options, results, error);
    conclude(expectations, results, complete, complete ? error : NULL);
    return results_status(results);
}

const struct command run_command = {
    "run",
    NULL,
    "Run the cases, judge every instruction, and compare with the baselines.\n"
    "A new failure and an unexpected pass both fail the run.",
    "  stepwind run\n"
    "  stepwind run --arch riscv64,arm64 --case 'signal*' --unwinder libunwind\n"
    "  stepwind run --profile all --json full.json\n"
    "  stepwind run --case my-new-case --profile all --update-baseline\n",
    run,
};
