#include "harness/report/console.h"

#include "harness/support/terminal.h"

static const struct {
    const char *heading, *total;
    enum colour colour;
} kinds[DIFFERENCE_KIND_COUNT] = {
    {"Broke", "broke", COLOUR_RED},
    {"Changed kind", "changed kind", COLOUR_YELLOW},
    {"Fixed", "fixed", COLOUR_GREEN},
    {"The same mismatches, against another baseline", "changed status only", COLOUR_BOLD},
    {"No longer run", "no longer run", COLOUR_BOLD},
    {"Newly run", "newly run", COLOUR_BOLD},
};

static void print_tool_changes(const struct results *old, const struct results *new)
{
    FOR_EACH (const struct arch_versions, now, new->tools.by_arch) {
        FOR_EACH_VERSION (tool, &now->versions) {
            const char *before = arch_version(old->tools.by_arch, now->arch, tool->name);
            if (before && before != tool->version)
                print_line(COLOUR_NONE, "%s on %s: %s -> %s", tool->name, now->arch, before,
                           tool->version);
        }
    }
}

void print_differences(const struct differences *differences, const struct results *old,
                       const struct results *new)
{
    g_autoptr(GString) totals = g_string_new(NULL);
    for (int kind = 0; kind < DIFFERENCE_KIND_COUNT; kind++) {
        g_autoptr(groups) cells =
            group_by(differences->lists[kind], offsetof(struct difference, cell));
        if (!cells->all->len)
            continue;
        print_line(kinds[kind].colour, "%s", kinds[kind].heading);
        FOR_EACH (const struct group, cell, cells->all) {
            print_line(COLOUR_NONE, "  %s", cell->name);
            FOR_EACH (const struct difference, difference, cell->items)
                print_line(COLOUR_NONE, "    %s", difference->text);
        }
        printf("\n");
        g_string_append_printf(totals, "%s%u %s", totals->len ? ", " : "", cells->all->len,
                               kinds[kind].total);
    }
    print_tool_changes(old, new);
    printf("%" PRIu64 " cells compared: %s\n", differences->compared,
           totals->len ? totals->str : "no differences");
}
