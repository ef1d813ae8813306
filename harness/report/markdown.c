#include "harness/report/formats.h"

#include "harness/support/terminal.h"

/* A job summary is limited to a megabyte, and to its reader's patience. */
#define MAX_UNEXPECTED 50

static void append_paragraph(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = markdown_text(text);
    g_string_append_printf(out, "%s%s%s", before, escaped, after);
}

/* A table that has only its heading is left out. */
static void append_section(GString *out, const char *title, struct table *table)
{
    if (table_rows(table) < 2)
        return table_free(table);
    g_string_append_printf(out, "## %s\n\n", title);
    table_finish(table, out);
}

static void append_matrix(GString *out, const struct results *results)
{
    struct totals totals = cells_total(results->cells);
    g_autoptr(GPtrArray) notes = summarise_notes(results);
    if (totals.unexpected)
        g_string_append_printf(out, "**✗ %" PRIu64 " unexpected.**", totals.unexpected);
    else
        g_string_append(out, "**Nothing unexpected.**");
    g_string_append_printf(out, " %s.\n\n", describe_totals(&totals));
    append_section(out, HEADLINE_TITLE "\n\n" OWN_FAULT_CAPTION " " OTHER_FAULTS_CAPTION,
                   headline_table(results, false));
    if (totals.scores.instructions)
        append_section(out, "Exact, as a share of distinct instructions",
                       headline_table(results, true));
    FOR_EACH (const char, note, notes)
        append_paragraph(out, "- ", note, "\n");
    g_string_append(out, notes->len ? "\n" : "");
}

/* An indented block can't be closed by anything in it, and a command can be copied from it. */
static void append_cell(GString *out, const struct results *results, const struct cell *cell)
{
    g_autofree char *headline = cell_headline(cell);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append_printf(out, "**%s** ", status_names[cell->status]);
    append_paragraph(out, "", cell_title(cell), ": ");
    append_paragraph(out, "", headline, "\n\n");
    for (unsigned i = 0; i < lines->len; i++) {
        g_autofree char *line = printable(lines->pdata[i]);
        g_string_append_printf(out, "    %s\n%s", line, i + 1 < lines->len ? "" : "\n");
    }
}

static bool has_only_drifted(const struct cell *cell)
{
    return cell->status == CELL_DRIFT;
}

static void append_cells(GString *out, const struct results *results, const char *title,
                         bool belongs(const struct cell *cell))
{
    size_t count = 0;
    FOR_EACH (const struct cell, cell, results->cells) {
        if (!belongs(cell) || ++count > MAX_UNEXPECTED)
            continue;
        if (count == 1)
            g_string_append_printf(out, "## %s\n\n", title);
        append_cell(out, results, cell);
    }
    if (count > MAX_UNEXPECTED)
        g_string_append_printf(out, "The other formats list %zu more.\n\n", count - MAX_UNEXPECTED);
}

/* Each mismatch of a result, with the names that its cell and the tables know it by. */
struct occurrence {
    const char *blame, *cause, *arch, *unwinder;
    const struct mismatch *mismatch;
};

#define OCCURRENCES_BY(member, list) group_by(list, offsetof(struct occurrence, member))

static void add_cause(struct table *table, const char *blame, const struct group *cause)
{
    g_autoptr(groups) unwinders = OCCURRENCES_BY(unwinder, cause->items),
                      arches = OCCURRENCES_BY(arch, cause->items);
    g_autofree char *component = cause_text(cause_by_name(cause->name), "component");
    uint64_t walks = 0;
    FOR_EACH (const struct occurrence, occurrence, cause->items)
        walks += occurrence->mismatch->snapshots;
    table_add(table, "%s", blame);
    table_add(table, "%s", cause->name);
    table_add(table, "%s", component ? component : "-");
    table_take(table, groups_names(unwinders));
    table_take(table, groups_names(arches));
    table_add(table, "%" PRIu64, walks);
}

static struct table *causes_table(const struct results *results)
{
    struct table *table = table_headed(5, "Blame", "Cause", "At fault", "Unwinders",
                                       "Architectures", "Wrong walks", NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct cell, cell, results->cells)
        FOR_EACH (const struct mismatch, mismatch, cell->mismatches)
            LIST_ADD(&all, struct occurrence, blame_names[mismatch->key.blame],
                     cause_names[mismatch->key.cause], cell->arch, cell->unwinder, mismatch);
    g_autoptr(groups) blames = OCCURRENCES_BY(blame, all);
    FOR_EACH (const struct group, blame, blames->all) {
        g_autoptr(groups) causes = OCCURRENCES_BY(cause, blame->items);
        FOR_EACH (const struct group, cause, causes->all)
            add_cause(table, blame->name, cause);
    }
    return table;
}

static void append_frame_pointers(GString *out, const struct results *results)
{
    g_auto(pointer_comparison) comparison = compare_frame_pointers(results->cells);
    if (!comparison.walks->len)
        return;
    append_section(out, "Frame pointers against DWARF\n\n" WALKS_CAPTION,
                   walks_table(results, comparison.walks));
    table_finish(costs_table(results, comparison.costs),
                 g_string_append(out, COSTS_CAPTION "\n\n"));
}

static struct table *skipped_table(const struct results *results)
{
    struct table *table = table_headed(2, "Reason", "Architectures", "Cells", NULL);
    g_autoptr(groups) reasons = groups_new();
    FOR_EACH (const struct cell, cell, results->cells)
        if (cell->status == CELL_SKIP)
            groups_add(reasons, cell->reason ? cell->reason : "", cell);
    FOR_EACH (const struct group, reason, reasons->all) {
        g_autoptr(groups) arches = CELLS_BY(arch, reason->items);
        table_add(table, "%s", reason->name);
        table_take(table, groups_names(arches));
        table_add(table, "%u", reason->items->len);
    }
    return table;
}

void format_markdown(GString *out, const struct results *results)
{
    g_string_append(out, "# stepwind\n\n");
    if (list_length(results->cells))
        append_matrix(out, results);
    append_cells(out, results, "Unexpected", cell_is_unexpected);
    append_cells(out, results, "Drift", has_only_drifted);
    append_section(out, "Causes", causes_table(results));
    append_frame_pointers(out, results);
    if (results->bench)
        bench_print(g_string_append(out, "## Throughput\n\n"), results->bench);
    append_section(out, "Registers and endings\n\n" SCORES_CAPTION, scores_table(results));
    append_section(out, "Skipped", skipped_table(results));
    append_section(out, "Tools", tools_table(results));
    g_string_truncate(out, out->len - 1);
}
