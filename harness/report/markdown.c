#include "harness/report/formats.h"

#include "harness/report/bench_tables.h"
#include "harness/report/loading.h"
#include "harness/report/table.h"
#include "harness/results/causes.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

/* A job summary is limited to a megabyte, and to its reader's patience. */
#define MAX_UNEXPECTED 50

static void append_paragraph(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = markdown_text(text);
    g_string_append_printf(out, "%s%s%s", before, escaped, after);
}

static void append_table(GString *out, json_t *taken, unsigned left)
{
    json_auto_t *rows = taken;
    struct table *table = table_new(json_array_size(json_array_get(rows, 0)), left);
    const json_t *row, *text;
    size_t i, j;
    json_array_foreach (rows, i, row)
        json_array_foreach (row, j, text)
            table_add(table, "%s", json_string_value(text));
    table_finish(table, out);
}

/* A table that has only its heading is left out. */
static void append_section(GString *out, const char *title, json_t *taken, unsigned left)
{
    json_auto_t *rows = taken;
    if (json_array_size(rows) < 2)
        return;
    g_string_append_printf(out, "## %s\n\n", title);
    append_table(out, json_incref(rows), left);
}

static void append_matrix(GString *out, const json_t *results, const json_t *matrix)
{
    const json_t *totals = json_object_get(matrix, "totals"), *note;
    json_auto_t *notes = summarise_notes(results);
    g_autofree char *counts = describe_totals(totals);
    uint64_t unexpected = number_of(totals, "unexpected");
    size_t i;
    if (unexpected)
        g_string_append_printf(out, "**✗ %" PRIu64 " unexpected.**", unexpected);
    else
        g_string_append(out, "**Nothing unexpected.**");
    g_string_append_printf(out, " %s.\n\n## Exact, as a share of snapshots\n\n", counts);
    append_table(out, matrix_table(results, matrix, "exact", "snapshots"), 1);
    if (number_of(totals, "instructions")) {
        g_string_append(out, "## Exact, as a share of distinct instructions\n\n");
        append_table(out, matrix_table(results, matrix, "exact_instructions", "instructions"), 1);
    }
    json_array_foreach (notes, i, note)
        append_paragraph(out, "- ", json_string_value(note),
                         i + 1 < json_array_size(notes) ? "\n" : "\n\n");
}

/* An indented block can't be closed by anything in it, and a command can be copied from it. */
static void append_cell(GString *out, const json_t *results, const json_t *cell)
{
    g_autofree char *title = cell_title(cell), *headline = cell_headline(cell);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append_printf(out, "**%s** ", text_of(cell, "status"));
    append_paragraph(out, "", title, ": ");
    append_paragraph(out, "", headline, "\n\n");
    for (unsigned i = 0; i < lines->len; i++) {
        g_autofree char *line = printable(lines->pdata[i]);
        g_string_append_printf(out, "    %s\n%s", line, i + 1 < lines->len ? "" : "\n");
    }
}

static void append_unexpected(GString *out, const json_t *results)
{
    const json_t *cell;
    size_t i, count = 0;
    json_array_foreach (results_cells(results), i, cell) {
        if (!cell_is_unexpected(cell) || ++count > MAX_UNEXPECTED)
            continue;
        g_string_append(out, count == 1 ? "## Unexpected\n\n" : "");
        append_cell(out, results, cell);
    }
    if (count > MAX_UNEXPECTED)
        g_string_append_printf(out, "The other formats list %zu more.\n\n", count - MAX_UNEXPECTED);
}

static json_t *sum_causes(const json_t *results)
{
    json_t *blames = json_object();
    const json_t *cell, *mismatch;
    size_t i, j;
    json_array_foreach (results_cells(results), i, cell) {
        json_array_foreach (json_object_get(cell, "mismatches"), j, mismatch) {
            json_t *sums = member_of(member_of(blames, text_of(mismatch, "blame")),
                                     text_of(mismatch, "cause"));
            add_count(sums, "walks", number_of(mismatch, "snapshots"));
            member_of(member_of(sums, "arch"), text_of(cell, "arch"));
            member_of(member_of(sums, "unwinder"), text_of(cell, "unwinder"));
        }
    }
    return blames;
}

static char *join_keys(json_t *object)
{
    GString *joined = g_string_new(NULL);
    const char *key;
    const json_t *unused;
    json_object_foreach (object, key, unused)
        g_string_append_printf(joined, "%s%s", joined->len ? ", " : "", key);
    return g_string_free(joined, false);
}

static void append_causes(GString *out, const json_t *results)
{
    static const char *const headings[] = {"Blame",     "Cause",         "At fault",
                                           "Unwinders", "Architectures", "Wrong walks"};
    json_auto_t *blames = sum_causes(results);
    const char *blame, *cause;
    json_t *causes, *sums;
    if (!json_object_size(blames))
        return;
    struct table *table = table_new(G_N_ELEMENTS(headings), G_N_ELEMENTS(headings) - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    json_object_foreach (blames, blame, causes) {
        json_object_foreach (causes, cause, sums) {
            g_autofree char *component = cause_text(cause, "component");
            table_add(table, "%s", blame);
            table_add(table, "%s", cause);
            table_add(table, "%s", component ? component : "-");
            table_take(table, join_keys(member_of(sums, "unwinder")));
            table_take(table, join_keys(member_of(sums, "arch")));
            table_add(table, "%" PRIu64, number_of(sums, "walks"));
        }
    }
    table_finish(table, g_string_append(out, "## Causes\n\n"));
}

static void append_frame_pointers(GString *out, const json_t *results)
{
    json_auto_t *summary = summarise_frame_pointers(results);
    if (!json_array_size(json_object_get(summary, "walks")))
        return;
    g_string_append(out, "## Frame pointers against DWARF\n\n" WALKS_CAPTION "\n\n");
    append_table(out, walks_table(results, summary), 2);
    g_string_append(out, COSTS_CAPTION "\n\n");
    append_table(out, costs_table(results, summary), 2);
}

static void append_skipped(GString *out, const json_t *results)
{
    json_auto_t *reasons = json_object();
    json_t *rows = json_pack("[[sss]]", "Reason", "Architectures", "Cells"), *item;
    const char *reason;
    size_t i;
    json_array_foreach (results_cells(results), i, item) {
        if (!cell_is_skipped(item))
            continue;
        json_t *sums = member_of(reasons, text_of(item, "reason"));
        add_count(sums, "cells", 1);
        member_of(member_of(sums, "arch"), text_of(item, "arch"));
    }
    json_object_foreach (reasons, reason, item) {
        g_autofree char *arches = join_keys(member_of(item, "arch"));
        json_array_append_new(rows, json_pack("[sso]", reason, arches,
                                              json_sprintf("%" PRIu64, number_of(item, "cells"))));
    }
    append_section(out, "Skipped", rows, 2);
}

void format_markdown(GString *out, const json_t *results)
{
    json_auto_t *matrix = summarise_matrix(results);
    g_string_append(out, "# stepwind\n\n");
    if (json_array_size(results_cells(results)))
        append_matrix(out, results, matrix);
    append_unexpected(out, results);
    append_causes(out, results);
    append_frame_pointers(out, results);
    g_auto(benchmark) bench = {0};
    if (results_bench(results) && results_benchmark(results, &bench, "", NULL))
        bench_print(g_string_append(out, "## Throughput\n\n"), &bench);
    append_section(out, "Registers and endings\n\n" SCORES_CAPTION, scores_table(results, matrix),
                   2);
    append_skipped(out, results);
    append_section(out, "Tools", tools_table(results), 3);
    g_string_truncate(out, out->len - 1);
}
