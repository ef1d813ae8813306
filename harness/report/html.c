/* One self-contained page, put together from the files in page/. */
#include "harness/report/formats.h"

#include "harness/results/audited.h"
#include "harness/suite/cell_facts.h"
#include "harness/worker/columns.h"

#define INCLUDE(file) ".incbin \"harness/report/page/" file "\"\n"
#define EMBED(name, includes)                                                      \
    __asm__(".pushsection .rodata\n" #name ":\n" includes ".byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_frame, INCLUDE("page.html"));
EMBED(page_style, INCLUDE("page.css"));
EMBED(page_script, INCLUDE("data.js") INCLUDE("elements.js") INCLUDE("view.js")
                       INCLUDE("filters.js") INCLUDE("matrix.js") INCLUDE("lists.js")
                           INCLUDE("cell.js") INCLUDE("charts.js") INCLUDE("main.js"));

/* It frees the table. */
static void append_table(GString *out, struct table *table)
{
    g_string_append(out, "<div class=\"wide\"><table class=\"plain\">\n");
    for (unsigned row = 0; row < table_rows(table); row++) {
        const char *tag = row ? "td" : "th";
        g_string_append(out, row ? "<tr>" : "<thead><tr>");
        for (unsigned column = 0; column < table->columns; column++) {
            g_string_append_printf(out, "<%s%s data-label=\"", tag,
                                   column < table->left ? "" : " class=\"number\"");
            append_markup(out, table_text(table, 0, column));
            append_markup(g_string_append(out, "\">"), table_text(table, row, column));
            g_string_append_printf(out, "</%s>", tag);
        }
        g_string_append(out, row ? "</tr>\n" : "</tr></thead>\n");
    }
    g_string_append(out, "</table></div>\n");
    table_free(table);
}

/* A table that has only its heading is left out. */
static void append_section(GString *out, const char *id, const char *heading, struct table *table)
{
    if (table_rows(table) < 2)
        return table_free(table);
    g_string_append_printf(out, "<section id=\"%s\">\n%s", id, heading);
    append_table(out, table);
    g_string_append(out, "</section>\n");
}

static void append_verdict(GString *out, struct totals totals)
{
    if (!totals.cells)
        return;
    if (totals.unexpected)
        g_string_append_printf(out,
                               "<a id=\"unexpected\" class=\"bad\" "
                               "href=\"#status=unexpected&amp;section=chosen\">✗ %" PRIu64
                               " unexpected.</a> ",
                               totals.unexpected);
    else
        g_string_append(out, "<strong class=\"good\">✓ Nothing unexpected.</strong> ");
    g_string_append_printf(out, "%s.", describe_totals(&totals));
}

static void append_notes(GString *out, const struct results *results)
{
    g_autoptr(GPtrArray) notes = summarise_notes(results);
    FOR_EACH (const char, note, notes) {
        append_markup(g_string_append(out, "<li>"), note);
        g_string_append(out, "</li>\n");
    }
}

static const char *purpose_of(const char *unwinder)
{
    if (g_str_equal(unwinder, AUDIT_COLUMN))
        return "No unwinder: each row of CFI, held against the code without running it";
    const struct column *column = builtin_column(unwinder);
    return column ? column->purpose : "Not one of stepwind's: the run was given it";
}

static void append_unwinders(GString *out, const struct results *results)
{
    g_autoptr(groups) unwinders = cells_by_column(results->cells);
    FOR_EACH (const struct group, unwinder, unwinders->all) {
        append_markup(g_string_append(out, "<dt>"), unwinder->name);
        append_markup(g_string_append(out, "</dt><dd>"), purpose_of(unwinder->name));
        g_string_append(out, "</dd>\n");
    }
}

/* The page's policy lets only this script run. */
static void append_script_digest(GString *out)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    size_t size = sizeof(digest);
    g_checksum_update(checksum, (const uint8_t *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *encoded = g_base64_encode(digest, size);
    g_string_append(out, encoded);
}

static void append_part(GString *out, const char *name, const struct results *results)
{
    if (g_str_equal(name, "digest")) {
        append_script_digest(out);
    } else if (g_str_equal(name, "verdict")) {
        append_verdict(out, cells_total(results->cells));
    } else if (g_str_equal(name, "matrix")) {
        append_table(out, headline_table(results, false));
    } else if (g_str_equal(name, "notes")) {
        append_notes(out, results);
    } else if (g_str_equal(name, "unwinders")) {
        append_unwinders(out, results);
    } else if (g_str_equal(name, "tables")) {
        append_section(out, "registers",
                       "<h2>Registers and endings</h2>\n<p class=\"quiet\">" SCORES_CAPTION
                       "</p>\n",
                       scores_table(results));
        append_section(out, "tools", "<h2>Tools</h2>\n", tools_table(results));
    } else if (g_str_equal(name, "data")) {
        append_page_data(out, results);
    } else {
        g_string_append(out, g_str_equal(name, "style") ? page_style : page_script);
    }
}

/* In page.html, a name between two @@ stands for a part. */
void format_html(GString *out, const struct results *results, const char *manual)
{
    g_autofree char *directory = g_strndup(manual, strlen(manual) - g_str_has_suffix(manual, "/"));
    g_auto(GStrv) pieces = g_strsplit(page_frame, "@@", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2 && g_str_equal(pieces[i], "manual"))
            append_markup(out, directory);
        else if (i % 2)
            append_part(out, pieces[i], results);
        else
            g_string_append(out, pieces[i]);
    }
}
