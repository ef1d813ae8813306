#include "harness/capture/qemu/qemu.h"
#include "harness/command/baseline_flags.h"
#include "harness/command/command.h"
#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/command/outputs.h"
#include "harness/command/run_cells.h"
#include "harness/report/console.h"
#include "harness/suite/matrix.h"
#include "harness/suite/random.h"
#include "harness/suite/replayed.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"
#include "harness/toolchain/tools.h"

#define MAX_SHARDS 4096
#define MAX_RANDOM_PROGRAMS 1000000

static bool every_column; /* none was named, and every profile was */
static char **case_globs, **profile_names;
static char *json_path, *keep_directory, *shard;
static gboolean replay_only, excerpts;
static gint64 random_count = -1, seed = 1, random_limit = DEFAULT_RANDOM_LIMIT;
static guint64 shard_index = 1, shard_count = 1;

static const GOptionEntry entries[] = {
    {"case", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &case_globs, "Only the cases that match",
     "GLOB,.."},
    {"profile", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &profile_names,
     "These profiles, or all (the quick ones)", "P,.."},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Run only part I of N, counting from 1", "I/N"},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep_directory,
     "Save a reproducer of each unexpected result", "DIR"},
    {"excerpts", 0, 0, G_OPTION_ARG_NONE, &excerpts,
     "Put explanations in the JSON, for the HTML report", NULL},
    {"replay", 0, 0, G_OPTION_ARG_NONE, &replay_only,
     "Judge the recorded fixtures, with no compiler", NULL},
    {"random", 0, 0, G_OPTION_ARG_INT64, &random_count,
     "Judge N Csmith programs in place of the cases", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The seed of the first Csmith program (1)", "S"},
    {"max-instructions", 0, 0, G_OPTION_ARG_INT64, &random_limit,
     "Judge at most N instructions of each (" G_STRINGIFY(DEFAULT_RANDOM_LIMIT) ")", "N"},
    {0},
};

struct plan {
    struct tools *tools;
    GArray *jobs;
    GPtrArray *cases;
    GPtrArray *replayed; /* the architectures that are judged from fixtures */
    struct shard shard;  /* its count is 0 for a whole run */
    bool quick;
};

static void plan_clear(struct plan *plan)
{
    g_clear_pointer(&plan->jobs, g_array_unref);
    g_clear_pointer(&plan->cases, g_ptr_array_unref);
    g_clear_pointer(&plan->replayed, g_ptr_array_unref);
}

AUTO_CLEARED(plan, plan_clear)

static bool parse_shard(GError **error)
{
    g_auto(GStrv) parts = g_strsplit(shard, "/", 2);
    return (parts[0] && parts[1] &&
            g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &shard_count, NULL) &&
            g_ascii_string_to_unsigned(parts[0], 10, 1, shard_count, &shard_index, NULL)) ||
           fail(error, STATUS_BAD_INPUT, "--shard %s: expected I/N, with I from 1 to N", shard);
}

static const char *conflict(void)
{
    bool random = random_count != -1;
    if (random && (random_count < 1 || random_count > MAX_RANDOM_PROGRAMS))
        return "--random must be from 1 to " G_STRINGIFY(MAX_RANDOM_PROGRAMS);
    if (seed < 0 || seed > INT64_MAX - MAX_RANDOM_PROGRAMS || random_limit < 1)
        return "--seed can't be negative, and --max-instructions must be 1 or more";
    if (random && (case_globs || baseline_flags.update || replay_only))
        return "--random can't be used with --case, --replay or --update-baseline";
    if (!random && (seed != 1 || random_limit != DEFAULT_RANDOM_LIMIT))
        return "--seed and --max-instructions are for --random";
    if (replay_only && profile_names)
        return "the fixtures have no profiles to choose from";
    return NULL;
}

static bool check_flags(GError **error)
{
    if (conflict())
        return fail(error, STATUS_BAD_INPUT, "%s", conflict());
    if (!check_baseline_flags(error))
        return false;
    if (keep_directory && g_mkdir_with_parents(keep_directory, 0777) != 0)
        return fail(error, STATUS_BAD_INPUT, "--keep %s: %s", keep_directory, g_strerror(errno));
    return (!shard || parse_shard(error)) && check_guest_flags(error) &&
           CHECK_OUTPUTS(NULL, error, json_path) && causes_load(error);
}

static bool concerned(const GPtrArray *profiles, const struct arch *arch)
{
    FOR_EACH (const struct profile, profile, profiles)
        if (profile_concerns(profile, arch))
            return true;
    return false;
}

/* An architecture whose compiler takes long to build is replayed, unless it was asked for. */
static void choose_replayed(struct plan *plan, GPtrArray *arches, const GPtrArray *profiles)
{
    plan->replayed = g_ptr_array_new();
    for (unsigned i = 0; i < arches->len;) {
        if (replay_only || (!guest_flags.architectures && concerned(profiles, arches->pdata[i]) &&
                            is_slow_to_set_up(plan->tools, arches->pdata[i])))
            g_ptr_array_add(plan->replayed, g_ptr_array_remove_index(arches, i));
        else
            i++;
    }
}

static bool check_some_run(const GArray *jobs, GError **error)
{
    const char *example = NULL;
    FOR_EACH (const struct job, job, jobs) {
        g_autofree char *reason = skip_reason(job->arch, job->test_case, job->profile);
        if (!reason)
            return true;
        if (!example)
            example = intern_printf("every cell is skipped, as %s/%s/%s is: %s", job->arch->name,
                                    job->test_case->name, job->profile->name, reason);
    }
    return fail(error, STATUS_BAD_INPUT, "nothing to run: %s",
                example ? example : "those profiles are for other architectures or cases");
}

static bool make_plan(struct plan *plan, const struct catalogue *catalogue,
                      const GPtrArray *columns, GError **error)
{
    bool random = random_count > 0;
    g_autoptr(GPtrArray) arches = choose_architectures(guest_flags.architectures, error);
    char **wanted = profile_names || !random ? profile_names : (char *[]){"O2", NULL};
    g_autoptr(GPtrArray) profiles = arches ? choose_profiles(catalogue, wanted, error) : NULL;
    if (!profiles)
        return false;
    plan->cases = random ? random_cases(seed, random_count, random_limit, error)
                         : choose_cases(catalogue, replay_only ? NULL : case_globs, error);
    if (!plan->cases)
        return false;
    choose_replayed(plan, arches, profiles);
    plan->quick = !random && !replay_only && !case_globs && !profile_names;
    plan->jobs = matrix_plan(arches, plan->cases, profiles, plan->quick);
    if (!plan->replayed->len && !check_some_run(plan->jobs, error))
        return false;
    if (shard)
        plan->shard = matrix_shard(plan->jobs, columns, shard_index, shard_count);
    return true;
}

/* A malformed baseline, or the wrong emulator, is better found before the run than after it. */
static bool prepare(const struct plan *plan, struct expectations *expectations,
                    const GPtrArray *columns, GError **error)
{
    FOR_EACH (const struct job, job, plan->jobs)
        if (!expectations_get(expectations, job->arch->name, job->profile->name, error) ||
            (guest_flags.emulator && !qemu_examine(guest_flags.emulator, job->arch, error)))
            return false;
    g_autoptr(GPtrArray) components = matrix_components(plan->jobs, columns);
    FOR_EACH (const struct arch, arch, plan->replayed)
        columns_add_components(columns, arch, components);
    if (random_count > 0)
        components_add(components, "csmith", NULL);
    return tools_set_up(plan->tools, components, error);
}

static bool judge_fixtures(const struct plan *plan, const struct matrix_options *options,
                           struct results *results, GError **error)
{
    for (unsigned i = 0; i < plan->replayed->len && shard_index == 1 && random_count < 1; i++)
        if (!replayed_run(plan->replayed->pdata[i], case_globs, options, results, error))
            return false;
    if (shard || !results_are_all_skipped(results))
        return true;
    FOR_EACH (const struct cell, cell, results->cells)
        if (column_skip_reason(plan->tools, list_find(options->judge.columns, cell->unwinder),
                               arch_by_name(cell->arch)))
            return fail(error, STATUS_BAD_INPUT, "nothing was judged: %s is skipped: %s",
                        cell->unwinder, cell->reason);
    return fail(error, STATUS_BAD_INPUT, "%sno fixture matches --case",
                replay_only ? "" : "nothing to run: every cell is skipped, and ");
}

static void print_results(const struct plan *plan, const struct results *results)
{
    g_autofree char *saved = shell_word(json_path ? json_path : "results.json");
    print_matrix(results);
    print_line(COLOUR_NONE, "To browse every cell%s:",
               json_path ? "" : ", run again with --excerpts --json results.json, and then");
    print_line(COLOUR_NONE, "  %s report %s --html matrix.html", own_command(), saved);
    FOR_EACH (const struct arch, arch, replay_only ? NULL : plan->replayed)
        printf("%s was not run live, since its compiler isn't built yet. That takes about 15 "
               "minutes:\n"
               "  %s setup --arch %s\n",
               arch->name, own_command(), arch->name);
}

static bool conclude(const struct plan *plan, const struct finishing *finishing,
                     struct results *results, bool complete, GError **error)
{
    bool updating = baseline_flags.update && complete;
    enum coverage coverage = case_globs || shard ? COVERS_CHOSEN_CASES
                             : plan->quick       ? COVERS_QUICK_SET
                                                 : COVERS_ALL_CASES;
    if ((updating && !expectations_update(finishing->expectations, results, coverage, error)) ||
        !expectations_apply(finishing->expectations, results, error))
        return false;
    FOR_EACH (struct cell, cell, results->cells)
        cell->settings = settings_of(cell->unwinder);
    add_commands_to_cells(finishing, results);
    if (plan->shard.count)
        results->shard = g_memdup2(&plan->shard, sizeof(plan->shard));
    if (complete && g_strcmp0(json_path, "-") != 0)
        print_results(plan, results);
    if (updating)
        say("the baselines in %s are updated", finishing->expectations->directory);
    return !json_path || results_write(results, json_path, error);
}

static enum status run_plan(const struct plan *plan, const struct judge_options *judge,
                            GError **error)
{
    g_autoptr(expectations) expectations = chosen_expectations();
    g_autoptr(GString) flags = g_string_new(NULL);
    g_autoptr(GHashTable) excerpted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    append_baseline_flags(flags);
    if (random_limit != DEFAULT_RANDOM_LIMIT)
        g_string_append_printf(flags, " --max-instructions %" PRId64, random_limit);
    static struct finishing finishing;
    finishing = (struct finishing){expectations,
                                   judge,
                                   flags->str,
                                   keep_directory,
                                   random_count > 0,
                                   excerpts,
                                   baseline_flags.update,
                                   .excerpted = excerpted};
    struct matrix_options options = {chosen_guest_tools(plan->tools),
                                     *judge,
                                     guest_flags.timeout,
                                     finishing.random ? random_record : job_record,
                                     finish_job,
                                     &finishing,
                                     every_column || plan->quick};
    if (!prepare(plan, expectations, judge->columns, error))
        return STATUS_BROKEN_TOOLS;

    g_autoptr(results) results = results_new();
    bool complete = matrix_run(plan->jobs, &options, results, error) &&
                    judge_fixtures(plan, &options, results, error);
    conclude(plan, &finishing, results, complete, complete ? error : NULL);
    return results_status(results);
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, baseline_options, guest_entries, judging_entries,
                                    NULL};
    struct judge_options judge;
    if (!parse_options(invocation, tables, NULL, error))
        return STATUS_BAD_INPUT;
    every_column = !judging_flags.columns && lists_have_all(profile_names);
    if (every_column)
        judging_flags.columns = g_strsplit("all", ",", 0);
    if (!judging_options(invocation->tools, &judge, error) || !check_flags(error))
        return STATUS_BAD_INPUT;
    g_autoptr(catalogue) catalogue = catalogue_load(guest_flags.profiles, error);
    g_auto(plan) plan = {.tools = invocation->tools};
    if (!catalogue || !make_plan(&plan, catalogue, judge.columns, error))
        return STATUS_BAD_INPUT;
    return run_plan(&plan, &judge, error);
}

const struct command run_command = {
    "run",
    NULL,
    "Run the cases, judge every instruction, and compare with the baselines.\n"
    "With no --case and no --profile, that is the quick set.\n"
    "A new failure and an unexpected pass both fail the run, unless fixes are allowed.",
    "  stepwind run\n"
    "  stepwind run --arch riscv64,arm64 --case 'signal*' --unwinder libunwind\n"
    "  stepwind run --profile all --shard 2/8 --json 2.json --keep reproducers\n"
    "  stepwind run --case my-new-case --profile all --update-baseline\n"
    "  stepwind run --arch loongarch64 --random 50 --seed 1000\n",
    run,
};
