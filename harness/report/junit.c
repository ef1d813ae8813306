#include "harness/report/formats.h"

#include "harness/report/loading.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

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

static void append_counts(GString *out, const json_t *sums)
{
    g_string_append_printf(out,
                           " tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64
                           "\" skipped=\"%" PRIu64 "\">\n",
                           number_of(sums, "cells"),
                           number_of(sums, "fail") + number_of(sums, "xpass"),
                           number_of(sums, "error"), number_of(sums, "skip"));
}

/* A known mismatch is a test that passes, and says what it knows in its output. */
static void append_case(GString *out, const json_t *results, const json_t *cell)
{
    const char *status = text_of(cell, "status");
    const char *element = cell_is_skipped(cell)          ? "skipped"
                          : g_str_equal(status, "error") ? "error"
                          : cell_is_unexpected(cell)     ? "failure"
                                                         : "system-out";
    g_autofree char *title = cell_title(cell), *headline = cell_headline(cell);
    g_autofree char *group = g_strjoin(".", text_of(cell, "arch"), text_of(cell, "profile"), NULL);
    g_autofree char *message = g_strjoin(": ", status, headline, NULL);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append(out, "  <testcase");
    append_attribute(out, "classname", group);
    append_attribute(out, "name", title);
    g_string_append_printf(out, "><%s", element);
    if (cell_is_unexpected(cell))
        append_attribute(out, "type", status);
    if (cell_is_skipped(cell) || cell_is_unexpected(cell))
        append_attribute(out, "message", message);
    g_string_append_c(out, '>');
    append_markup(out, message);
    for (unsigned i = 0; i < lines->len; i++)
        append_markup(g_string_append_c(out, '\n'), lines->pdata[i]);
    g_string_append_printf(out, "</%s></testcase>\n", element);
}

static void append_suite(GString *out, const json_t *results, const char *arch)
{
    json_auto_t *sums = json_object();
    g_autoptr(GString) cases = g_string_new(NULL);
    json_t *tools = results_tools(results, arch), *item;
    const char *tool;
    size_t i;
    json_array_foreach (results_cells(results), i, item) {
        if (g_str_equal(text_of(item, "arch"), arch)) {
            add_count(sums, "cells", 1);
            add_count(sums, text_of(item, "status"), 1);
            append_case(cases, results, item);
        }
    }
    append_attribute(g_string_append(out, " <testsuite"), "name", arch);
    append_counts(out, sums);
    g_string_append(out, "  <properties>\n");
    json_object_foreach (tools, tool, item) {
        append_attribute(g_string_append(out, "   <property"), "name", tool);
        append_attribute(out, "value", text_of(tools, tool));
        g_string_append(out, "/>\n");
    }
    g_string_append_printf(out, "  </properties>\n%s </testsuite>\n", cases->str);
}

void format_junit(GString *out, const json_t *results)
{
    json_auto_t *matrix = summarise_matrix(results);
    const char *arch;
    const json_t *unused;
    g_string_append(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"stepwind\"");
    append_counts(out, json_object_get(matrix, "totals"));
    json_object_foreach (json_object_get(matrix, "rows"), arch, unused)
        append_suite(out, results, arch);
    g_string_append(out, "</testsuites>\n");
}
