#include "harness/report/formats.h"

#include "harness/report/loading.h"
#include "harness/support/terminal.h"

static void append_comment(GString *out, const char *text)
{
    g_autofree char *clean = printable(text);
    g_string_append_printf(out, "# %s\n", clean);
}

/* A bare # would start a directive, and so let a name turn a failure into a TODO. */
static void append_description(GString *out, const char *text)
{
    g_autofree char *clean = printable(text);
    for (const char *next = clean; *next; next++) {
        if (*next == '#' || *next == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *next);
    }
}

static void append_test(GString *out, const json_t *results, const json_t *cell, size_t number)
{
    const char *status = text_of(cell, "status");
    bool skipped = cell_is_skipped(cell), known = g_str_equal(status, "xfail");
    g_autofree char *title = cell_title(cell), *headline = cell_headline(cell);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append_printf(out, "%sok %zu - ", known || cell_is_unexpected(cell) ? "not " : "",
                           number);
    append_description(out, title);
    if (skipped || known)
        g_string_append(out, skipped ? " # SKIP " : " # TODO known: ");
    else
        g_string_append_printf(out, " %s: ", status);
    append_description(out, headline);
    g_string_append_c(out, '\n');
    for (unsigned i = 0; i < lines->len; i++)
        append_comment(out, lines->pdata[i]);
}

void format_tap(GString *out, const json_t *results)
{
    json_auto_t *notes = summarise_notes(results);
    size_t count = json_array_size(results_cells(results)), i;
    const json_t *item;
    g_string_append_printf(out, "TAP version 13\n1..%zu%s\n", count,
                           count ? "" : " # SKIP no cells");
    json_array_foreach (notes, i, item)
        append_comment(out, json_string_value(item));
    json_array_foreach (results_cells(results), i, item)
        append_test(out, results, item, i + 1);
}
