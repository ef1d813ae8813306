#include "harness/results/results.h"

#include "harness/support/files.h"

json_t *results_new(void)
{
    return json_pack("{si s{} s{} s[]}", "format", RESULTS_VERSION, "tools", "tools_by_arch",
                     "cells");
}

void results_note_tool(json_t *results, const char *arch, const char *tool, const char *version)
{
    json_auto_t *own = json_pack("{s{ss}}", arch, tool, version);
    json_object_update_recursive(json_object_get(results, "tools_by_arch"), own);
    json_object_update_missing(json_object_get(results, "tools"), json_object_get(own, arch));
}

void results_append(json_t *results, const json_t *more)
{
    json_array_extend(results_cells(results), results_cells(more));
    json_object_update_missing(json_object_get(results, "tools"), json_object_get(more, "tools"));
    json_auto_t *by_arch = json_deep_copy(json_object_get(more, "tools_by_arch"));
    json_object_update_recursive(json_object_get(results, "tools_by_arch"), by_arch);
}

enum status results_status(const json_t *results)
{
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            return STATUS_UNEXPECTED;
    return STATUS_EXPECTED;
}

bool write_json(const json_t *json, const char *path, GError **error)
{
    g_autoptr(output) output = output_open(path, error);
    if (!output)
        return false;
    json_dumpf(json, output->stream, JSON_INDENT(1));
    (void)fputc('\n', output->stream);
    return output_commit(output, error);
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

void set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_new(object, key, json_string(valid));
}

bool cell_is_judged(const json_t *cell)
{
    return !g_strv_contains((const char *[]){"skip", "error", NULL}, text_of(cell, "status"));
}

bool cell_is_unexpected(const json_t *cell)
{
    return g_strv_contains((const char *[]){"fail", "xpass", "error", NULL},
                           text_of(cell, "status"));
}

char *percentage(uint64_t part, uint64_t whole)
{
    if (whole == 0 || part == whole)
        return g_strdup(whole ? "100%" : "-");
    unsigned hundredths = MIN((unsigned)((long double)part * 10000 / whole), 9999);
    return g_strdup_printf("%u.%02u%%", hundredths / 100, hundredths % 100);
}
