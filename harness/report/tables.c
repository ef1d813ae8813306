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

json_t *walks_table(const json_t *frame_pointers)
{
    json_t *table = json_pack("[[sssssss]]", "Arch", "Unwinder", "Exact", "Misses the caller",
                              "Extra frame", "Cut short", "Otherwise wrong");
    const json_t *walks, *count;
    size_t i, j;
    json_array_foreach (json_object_get(frame_pointers, "walks"), i, walks) {
        json_t *row =
            add_row(table, json_pack("[ss]", text_of(walks, "arch"), text_of(walks, "unwinder")));
        json_array_foreach (json_object_get(walks, "counts"), j, count)
            json_array_append_new(row, take_string(json_integer_value(count)
                                                       ? percentage(json_integer_value(count),
                                                                    number_of(walks, "snapshots"))
                                                       : g_strdup("0")));
    }
    return table;
}

static json_t *figure(const json_t *cost, const char *key)
{
    const json_t *value = json_object_get(cost, key);
    if (json_is_real(value))
        return json_sprintf("%+.2f%%", json_real_value(value));
    return value ? json_sprintf("%" PRIu64, number_of(cost, key)) : json_string("-");
}

json_t *costs_table(const json_t *frame_pointers)
{
    static const char *const keys[] = {"cases",        "instructions",      "code",
                                       "stack_median", "stack_nine_tenths", "stack_most"};
    json_t *table = json_pack("[[sssssss]]", "Arch", "Cases", "Instructions executed", "Code size",
                              "DWARF's stack bytes: median", "Nine tenths", "Most");
    const json_t *cost;
    size_t i;
    json_array_foreach (json_object_get(frame_pointers, "costs"), i, cost) {
        json_t *row = add_row(table, json_pack("[s]", text_of(cost, "arch")));
        for (size_t j = 0; j < G_N_ELEMENTS(keys); j++)
            json_array_append_new(row, figure(cost, keys[j]));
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
