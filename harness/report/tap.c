#include "harness/report/formats.h"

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

static void append_test(GString *out, const struct results *results, const struct cell *cell,
                        size_t number)
{
    bool skipped = cell->status == CELL_SKIP, known = cell->status == CELL_XFAIL;
    g_autofree char *headline = cell_headline(cell);
    g_autoptr(GPtrArray) lines = cell_lines(results, cell);
    g_string_append_printf(out, "%sok %zu - ", known || cell_is_unexpected(cell) ? "not " : "",
                           number);
    append_description(out, cell_title(cell));
    if (skipped || known)
        g_string_append(out, skipped ? " # SKIP " : " # TODO known: ");
    else
        g_string_append_printf(out, " %s: ", status_names[cell->status]);
    append_description(out, headline);
    g_string_append_c(out, '\n');
    FOR_EACH (const char, line, lines)
        append_comment(out, line);
}

void format_tap(GString *out, const struct results *results)
{
    g_autoptr(GPtrArray) notes = summarise_notes(results);
    size_t count = list_length(results->cells), number = 0;
    g_string_append_printf(out, "TAP version 13\n1..%zu%s\n", count,
                           count ? "" : " # SKIP no cells");
    FOR_EACH (const char, note, notes)
        append_comment(out, note);
    FOR_EACH (const struct cell, cell, results->cells)
        append_test(out, results, cell, ++number);
}
