#include "harness/command/command.h"
#include "harness/report/differences.h"
#include "harness/report/loading.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

static char *json_path;

static const GOptionEntry entries[] = {
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the differences as JSON", "FILE"},
    {0},
};

static const struct list {
    const char *key, *heading, *total;
    enum colour colour;
} lists[] = {
    {"broke", "Broke", "broke", COLOUR_RED},
    {"changed", "Changed kind", "changed kind", COLOUR_YELLOW},
    {"fixed", "Fixed", "fixed", COLOUR_GREEN},
    {"status", "The same mismatches, against another baseline", "changed status only", COLOUR_BOLD},
    {"removed", "No longer run", "no longer run", COLOUR_BOLD},
    {"added", "Newly run", "newly run", COLOUR_BOLD},
};

/* Returns the number of cells in it. */
static size_t print_list(const struct list *list, const json_t *items)
{
    const char *last = NULL;
    const json_t *item;
    size_t i, cells = 0;
    if (json_array_size(items))
        print_coloured(list->colour, "%s\n", list->heading);
    json_array_foreach (items, i, item) {
        g_autofree char *cell = printable(text_of(item, "cell"));
        g_autofree char *text = printable(text_of(item, "text"));
        if (g_strcmp0(last, text_of(item, "cell")) != 0) {
            printf("  %s\n", cell);
            cells++;
        }
        printf("    %s\n", text);
        last = text_of(item, "cell");
    }
    printf("%s", cells ? "\n" : "");
    return cells;
}

static void print_tool_changes(const json_t *old, const json_t *new)
{
    const char *arch, *tool;
    json_t *tools, *unused;
    json_object_foreach (json_object_get(new, "tools_by_arch"), arch, tools) {
        json_object_foreach (tools, tool, unused) {
            const char *before = text_of(results_tools(old, arch), tool),
                       *now = text_of(tools, tool);
            g_autofree char *line = g_strdup_printf("%s on %s: %s -> %s", tool, arch, before, now);
            g_autofree char *clean = printable(line);
            if (before[0] && !g_str_equal(before, now))
                printf("%s\n", clean);
        }
    }
}

static void print_differences(const json_t *differences, const json_t *old, const json_t *new)
{
    g_autoptr(GString) totals = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        size_t cells = print_list(&lists[i], json_object_get(differences, lists[i].key));
        if (cells)
            g_string_append_printf(totals, "%s%zu %s", totals->len ? ", " : "", cells,
                                   lists[i].total);
    }
    print_tool_changes(old, new);
    printf("%" PRIu64 " cells compared: %s\n", number_of(differences, "compared"),
           totals->len ? totals->str : "no differences");
}

static json_t *load_cells(const char *path, GError **error)
{
    json_auto_t *results = results_load(path, error);
    if (results && !results_cells(results))
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s has no cells; `bench --compare` compares benchmarks", path);
    return results_cells(results) ? json_incref(results) : NULL;
}

static enum status diff(struct invocation *invocation, GError **error)
{
    char **paths;
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, &paths, error))
        return STATUS_BAD_INPUT;
    if (g_strv_length(paths) != 2)
        return fail(error, STATUS_BAD_INPUT, "diff needs two results: OLD.json NEW.json");
    json_auto_t *old = load_cells(paths[0], error), *new = old ? load_cells(paths[1], error) : NULL;
    if (!new)
        return STATUS_BAD_INPUT;
    json_auto_t *differences = results_differences(old, new);
    if (!number_of(differences, "compared"))
        return fail(error, STATUS_BAD_INPUT, "%s and %s have no cell in common", paths[0],
                    paths[1]);
    if (g_strcmp0(json_path, "-") != 0)
        print_differences(differences, old, new);
    if (json_path && !write_json(differences, json_path, error))
        return STATUS_BROKEN_TOOLS;
    return json_array_size(json_object_get(differences, "broke")) ||
                   json_array_size(json_object_get(differences, "changed"))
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
