#include "harness/report/formats.h"

#include "harness/support/terminal.h"

void append_markup(GString *out, const char *text)
{
    g_autofree char *clean = printable(text), *escaped = g_markup_escape_text(clean, -1);
    g_autoptr(GString) allowed = g_string_new(escaped);
    /* XML has no way to write U+FFFE and U+FFFF. */
    g_string_replace(allowed, "\xef\xbf\xbe", "?", 0);
    g_string_replace(allowed, "\xef\xbf\xbf", "?", 0);
    g_string_append(out, allowed->str);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_markup(out, value);
    g_string_append_c(out, '"');
}

static void append_counts(GString *out, const GPtrArray *cells)
{
    struct totals totals = cells_total(cells);
    g_string_append_printf(out,
                           " tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64
                           "\" skipped=\"%" PRIu64 "\">\n",
                           totals.cells, totals.unexpected - totals.statuses[CELL_ERROR],
                           totals.statuses[CELL_ERROR], totals.statuses[CELL_SKIP]);
}

/* A known mismatch is a test that passes, and says what it knows in its output. */
static void append_case(GString *out, const struct results *results, const struct cell *cell)
{
    const char *status = status_names[cell->status];
    const char *element = cell->status == CELL_SKIP    ? "skipped"
                          : cell->status == CELL_ERROR ? "error"
                          : cell_is_unexpected(cell)   ? "failure"
                                                       : "system-out";
    g_autofree char *headline = cell_headline(cell);
    g_autofree char *group = g_strjoin(".", cell->arch, cell->profile, NULL);
    g_autofree char *message = g_strjoin(": ", status, headline, NULL);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append(out, "  <testcase");
    append_attribute(out, "classname", group);
    append_attribute(out, "name", cell_title(cell));
    g_string_append_printf(out, "><%s", element);
    if (cell_is_unexpected(cell))
        append_attribute(out, "type", status);
    if (cell->status == CELL_SKIP || cell_is_unexpected(cell))
        append_attribute(out, "message", message);
    g_string_append_c(out, '>');
    append_markup(out, message);
    FOR_EACH (const char, line, lines)
        append_markup(g_string_append_c(out, '\n'), line);
    g_string_append_printf(out, "</%s></testcase>\n", element);
}

static void append_suite(GString *out, const struct results *results, const struct group *arch)
{
    const struct arch_versions *tools = list_find(results->tools.by_arch, arch->name);
    append_attribute(g_string_append(out, " <testsuite"), "name", arch->name);
    append_counts(out, arch->items);
    g_string_append(out, "  <properties>\n");
    FOR_EACH (const struct tool_version, tool, tools ? tools->versions.tools : NULL) {
        append_attribute(g_string_append(out, "   <property"), "name", tool->name);
        append_attribute(out, "value", tool->version);
        g_string_append(out, "/>\n");
    }
    g_string_append(out, "  </properties>\n");
    FOR_EACH (const struct cell, cell, arch->items)
        append_case(out, results, cell);
    g_string_append(out, " </testsuite>\n");
}

void format_junit(GString *out, const struct results *results)
{
    g_autoptr(groups) arches = CELLS_BY(arch, results->cells);
    g_string_append(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"stepwind\"");
    append_counts(out, results->cells);
    FOR_EACH (const struct group, arch, arches->all)
        append_suite(out, results, arch);
    g_string_append(out, "</testsuites>\n");
}
