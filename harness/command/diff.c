#include "harness/command/command.h"
#include "harness/command/outputs.h"
#include "harness/report/console.h"

static char *json_path;

static const GOptionEntry entries[] = {
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the differences as JSON", "FILE"},
    {0},
};

static struct results *load_cells(const char *path, GError **error)
{
    g_autoptr(results) results = results_load(path, error);
    if (!results || results->has_cells)
        return g_steal_pointer(&results);
    return fail_null(error, STATUS_BAD_INPUT,
                     "%s has no cells; `bench --compare` compares benchmarks", path);
}

static enum status diff(struct invocation *invocation, GError **error)
{
    char **paths;
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, &paths, error))
        return STATUS_BAD_INPUT;
    if (g_strv_length(paths) != 2)
        return fail(error, STATUS_BAD_INPUT, "diff needs two results: OLD.json NEW.json");
    g_autoptr(results) old =
        CHECK_OUTPUTS(paths, error, json_path) ? load_cells(paths[0], error) : NULL;
    g_autoptr(results) new = old ? load_cells(paths[1], error) : NULL;
    if (!new)
        return STATUS_BAD_INPUT;
    g_auto(differences) differences = results_differences(old, new);
    if (!differences.compared)
        return fail(error, STATUS_BAD_INPUT, "%s and %s have no cell in common", paths[0],
                    paths[1]);
    if (g_strcmp0(json_path, "-") != 0)
        print_differences(&differences, old, new);
    if (json_path && !differences_write(&differences, json_path, error))
        return STATUS_BROKEN_TOOLS;
    return differences.lists[DIFFERENCE_BROKE] || differences.lists[DIFFERENCE_CHANGED]
               ? STATUS_UNEXPECTED
               : STATUS_EXPECTED;
}

const struct command diff_command = {
    "diff",
    "OLD.json NEW.json",
    "Show what was fixed, what broke and what changed kind between two results.\n"
    "Counts are of distinct wrong instructions. The status is 1 if anything broke or changed kind.",
    "  stepwind diff before.json after.json\n",
    diff,
};
