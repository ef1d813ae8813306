#include "harness/report/formats.h"

#include <inttypes.h>

static json_t *take_string(char *text)
{
    json_t *string = json_string(text);
    g_free(text);
    return string;
}

static json_t *add_row(json_t *table, json_t *row)
{
    json_array_append_new(table, row);
    return row;
}

json_t *matrix_table(const json_t *results, const json_t *matrix, const char *part,
                     const char *whole)
{
    json_t *table = json_array(), *heading = add_row(table, json_pack("[s]", "Arch"));
    json_t *columns = json_object_get(matrix, "columns"), *sums_by_unwinder, *unused;
    const char *arch, *unwinder;
    json_object_foreach (columns, unwinder, unused)
        json_array_append_new(heading, json_string(unwinder));
    json_object_foreach (json_object_get(matrix, "rows"), arch, sums_by_unwinder) {
        json_t *row = add_row(
            table, json_pack("[o]", take_string(arch_label(results, sums_by_unwinder, arch))));
        json_object_foreach (columns, unwinder, unused) {
            const json_t *sums = json_object_get(sums_by_unwinder, unwinder);
            g_autofree char *share = percentage(number_of(sums, part), number_of(sums, whole));
            json_array_append_new(
                row, json_sprintf("%s%s", number_of(sums, "unexpected") ? "✗ " : "", share));
        }
    }
    return table;
}

static json_t *add_arch_row(json_t *table, const json_t *results, const char *arch)
{
    return add_row(table, json_pack("[o]", take_string(marked_arch(results, arch))));
}

/* A share that rounds to nothing is told from none at all. */
static void add_share(json_t *row, uint64_t part, uint64_t whole)
{
    json_array_append_new(row,
                          part || !whole ? take_string(percentage(part, whole)) : json_string("0"));
}

json_t *walks_table(const json_t *results, const json_t *frame_pointers)
{
    json_t *table = json_pack("[[ssssssss]]", "Arch", "Unwinder", "Snapshots", "Exact",
                              "Misses a caller", "Extra frame", "Cut short", "Otherwise wrong");
    const json_t *walks, *count;
    size_t i, j;
    json_array_foreach (json_object_get(frame_pointers, "walks"), i, walks) {
        json_t *row = add_arch_row(table, results, text_of(walks, "arch"));
        json_array_append(row, json_object_get(walks, "unwinder"));
        json_array_append_new(row, json_sprintf("%" PRIu64, number_of(walks, "snapshots")));
        json_array_foreach (json_object_get(walks, "counts"), j, count)
            add_share(row, json_integer_value(count), number_of(walks, "snapshots"));
    }
    return table;
}

static void add_figure(json_t *row, const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (json_is_real(value))
        json_array_append_new(row, json_sprintf("%+.2f%%", json_real_value(value)));
    else if (json_is_integer(value))
        json_array_append_new(row, json_sprintf("%" PRIu64, number_of(object, key)));
    else
        json_array_append_new(row, value ? json_incref(value) : json_string("-"));
}

json_t *costs_table(const json_t *results, const json_t *frame_pointers)
{
    json_t *table =
        json_pack("[[ssssssssss]]", "Arch", "Against", "Cases", "Instructions: all", "Median",
                  "Code size: all", "Median", "Stack bytes: median", "Most", "Cases within 8 KiB");
    const json_t *cost;
    size_t i;
    json_array_foreach (json_object_get(frame_pointers, "costs"), i, cost) {
        json_t *row = add_arch_row(table, results, text_of(cost, "arch"));
        add_figure(row, cost, "against");
        add_figure(row, json_object_get(cost, "instructions"), "cases");
        add_figure(row, json_object_get(cost, "instructions"), "sum");
        add_figure(row, json_object_get(cost, "instructions"), "median");
        add_figure(row, json_object_get(cost, "code"), "sum");
        add_figure(row, json_object_get(cost, "code"), "median");
        add_figure(row, cost, "stack_median");
        add_figure(row, cost, "stack_most");
        add_figure(row, cost, "stack_fitting");
    }
    return table;
}

static void add_scores(json_t *row, const json_t *sums)
{
    static const char *const endings[] = {"clean", "error", "silent", "overrun"};
    const json_t *frames = json_object_get(sums, "frames");
    add_share(row, number_of(frames, "right_sp"), number_of(frames, "found"));
    add_share(row, number_of(frames, "right_registers"), number_of(frames, "found"));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        add_share(row, number_of(json_object_get(sums, "endings"), endings[i]),
                  number_of(sums, "snapshots"));
}

json_t *scores_table(const json_t *results, const json_t *matrix)
{
    json_t *table = json_pack("[[ssssssss]]", "Arch", "Unwinder", "True sp", "True registers",
                              "Ends clean", "With an error", "Silently wrong", "Overruns");
    json_t *sums_by_unwinder, *sums;
    const char *arch, *unwinder;
    json_object_foreach (json_object_get(matrix, "rows"), arch, sums_by_unwinder) {
        json_object_foreach (sums_by_unwinder, unwinder, sums) {
            if (!json_object_get(sums, "endings"))
                continue;
            json_t *row = add_arch_row(table, results, arch);
            json_array_append_new(row, json_string(unwinder));
            add_scores(row, sums);
        }
    }
    return table;
}

json_t *tools_table(const json_t *results)
{
    json_auto_t *users = json_object();
    json_t *table = json_pack("[[sss]]", "Tool", "Version", "On"), *tools, *versions, *value;
    const char *arch, *tool, *version;
    json_object_foreach (json_object_get(results, "tools_by_arch"), arch, tools) {
        json_object_foreach (tools, tool, value) {
            const char *before = text_of(member_of(users, tool), text_of(tools, tool));
            json_object_set_new(member_of(users, tool), text_of(tools, tool),
                                json_sprintf("%s%s%s", before, before[0] ? ", " : "", arch));
        }
    }
    tools = json_object_get(results, "tools");
    json_object_foreach (tools, tool, value)
        if (!json_object_get(users, tool))
            json_object_set_new(member_of(users, tool), text_of(tools, tool), json_string("-"));
    json_object_foreach (users, tool, versions)
        json_object_foreach (versions, version, value)
            add_row(table, json_pack("[ssO]", tool, version, value));
    return table;
}
