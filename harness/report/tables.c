#include "harness/report/formats.h"

#include "harness/worker/columns.h"

static void add_share(struct table *table, uint64_t part, uint64_t whole)
{
    table_add(table, "%s", share_text(part, whole));
}

struct table *walks_table(const struct results *results, const GPtrArray *walks)
{
    struct table *table =
        table_headed(2, "Arch", "Unwinder", "Snapshots", "Exact", "Misses a caller", "Extra frame",
                     "Cut short", "Otherwise wrong", NULL);
    FOR_EACH (const struct compared_walks, row, walks) {
        table_add(table, "%s", marked_arch(results, row->arch));
        table_add(table, "%s", row->unwinder);
        table_add(table, "%" PRIu64, row->snapshots);
        for (int i = 0; i < WALK_OUTCOMES; i++)
            add_share(table, row->outcomes[i], row->snapshots);
    }
    return table;
}

#define ADD_IF(table, known, ...) table_add(table, "%s", known ? intern_printf(__VA_ARGS__) : "-")

struct table *costs_table(const struct results *results, const GPtrArray *costs)
{
    struct table *table =
        table_headed(2, "Arch", "Against", "Cases", "Instructions: all", "Median", "Code size: all",
                     "Median", "Stack bytes: median", "Most", "Cases within 8 KiB", NULL);
    FOR_EACH (const struct pointer_cost, cost, costs) {
        table_add(table, "%s", marked_arch(results, cost->arch));
        ADD_IF(table, cost->against, "%s", cost->against);
        ADD_IF(table, cost->instructions.cases, "%u", cost->instructions.cases);
        ADD_IF(table, cost->instructions.cases, "%+.2f%%", cost->instructions.sum);
        ADD_IF(table, cost->instructions.cases, "%+.2f%%", cost->instructions.median);
        ADD_IF(table, cost->code.cases, "%+.2f%%", cost->code.sum);
        ADD_IF(table, cost->code.cases, "%+.2f%%", cost->code.median);
        ADD_IF(table, cost->stack_cases, "%" PRIu64, cost->stack_median);
        ADD_IF(table, cost->stack_cases, "%" PRIu64, cost->stack_most);
        ADD_IF(table, cost->stack_cases, "%" PRIu64 " of %" PRIu64, cost->stack_fitting,
               cost->stack_cases);
    }
    return table;
}

struct table *scores_table(const struct results *results)
{
    struct table *table =
        table_headed(2, "Arch", "Unwinder", "True sp", "True registers", "Ends clean",
                     "With an error", "Silently wrong", "Overruns", NULL);
    g_autoptr(groups) arches = CELLS_BY(arch, results->cells);
    FOR_EACH (const struct group, arch, arches->all) {
        g_autoptr(groups) columns = CELLS_BY(unwinder, arch->items);
        FOR_EACH (const struct group, column, columns->all) {
            const struct column *builtin = builtin_column(column->name);
            struct scores sum = standing_of(column->items).scores;
            if ((builtin && builtin->origin == ORIGIN_JUDGE) ||
                !memcmp(sum.endings, (uint64_t[ENDING_COUNT]){0}, sizeof(sum.endings)))
                continue;
            bool keeps_registers = !builtin || builtin->description.traits & SW_KEEPS_REGISTERS;
            table_add(table, "%s", marked_arch(results, arch->name));
            table_add(table, "%s", column->name);
            add_share(table, sum.right_sp, sum.frames);
            add_share(table, sum.right_registers, keeps_registers ? sum.frames : 0);
            for (int i = 0; i < ENDING_COUNT; i++)
                add_share(table, sum.endings[i], sum.snapshots);
        }
    }
    return table;
}

static void add_versions(struct table *table, const struct results *results,
                         const struct group *tool)
{
    g_autoptr(groups) versions = groups_new();
    FOR_EACH (const char, arch, tool->items) {
        const char *version = arch_version(results->tools.by_arch, arch, tool->name);
        groups_add(versions, version ? version : versions_get(&results->tools.first, tool->name),
                   arch);
    }
    FOR_EACH (const struct group, version, versions->all) {
        g_ptr_array_add(version->items, NULL);
        table_add(table, "%s", tool->name);
        table_add(table, "%s", version->name);
        table_take(table, g_strjoinv(", ", (char **)version->items->pdata));
    }
}

struct table *tools_table(const struct results *results)
{
    struct table *table = table_headed(3, "Tool", "Version", "On", NULL);
    g_autoptr(groups) users = groups_new();
    FOR_EACH (const struct arch_versions, own, results->tools.by_arch)
        FOR_EACH_VERSION (tool, &own->versions)
            groups_add(users, tool->name, own->arch);
    FOR_EACH_VERSION (tool, &results->tools.first)
        if (!group_items(users, tool->name))
            groups_add(users, tool->name, "-");
    FOR_EACH (const struct group, tool, users->all)
        add_versions(table, results, tool);
    return table;
}
