#include "harness/report/formats.h"

enum {
    MARGIN = 16,
    HEADING = 66,
    ROW = 34,
    NOTE = 18,
    CHARACTER = 8, /* no narrower than a character of the text */
    LEAST_COLUMN = 92,
    LEAST_WIDTH = 720,
};

/* The steps of the HTML page: lighter is nearer to exact. */
static const struct shade {
    double least;
    const char *fill, *ink;
} shades[] = {
    {1, "#e3f4ea", "#14181f"},   {0.999, "#fdf3cf", "#14181f"}, {0.99, "#fbdc9b", "#14181f"},
    {0.9, "#f5ad6b", "#14181f"}, {0.5, "#b9481f", "#ffffff"},   {0, "#6e1d1a", "#ffffff"},
};

static const struct shade *shade_of(struct scores sum)
{
    static const struct shade none = {0, "#f0f1f3", "#14181f"};
    const struct shade *shade = shades;
    if (!sum.snapshots)
        return &none;
    while ((double)sum.exact / (double)sum.snapshots < shade->least)
        shade++;
    return shade;
}

static void append_text(GString *out, int x, int y, const char *attributes, const char *text)
{
    g_string_append_printf(out, "<text x=\"%d\" y=\"%d\" %s>", x, y, attributes);
    append_markup(out, text);
    g_string_append(out, "</text>\n");
}

static int width_of(const char *text)
{
    return (int)g_utf8_strlen(text, -1) * CHARACTER + MARGIN;
}

/* Returns where the next column starts. */
static int append_column(GString *out, const struct groups *arches, const struct table *table,
                         unsigned column, int x)
{
    const char *unwinder = table_text(table, 0, column);
    int width = MAX(width_of(unwinder), LEAST_COLUMN), row = 0;
    append_text(out, x + width / 2, HEADING - 10, "text-anchor=\"middle\" font-weight=\"bold\"",
                unwinder);
    FOR_EACH (const struct group, arch, arches->all) {
        g_autoptr(groups) own = CELLS_BY(unwinder, arch->items);
        const struct shade *shade = shade_of(cells_total(group_items(own, unwinder)).scores);
        g_autofree char *ink = g_strdup_printf("text-anchor=\"middle\" fill=\"%s\"", shade->ink);
        int y = HEADING + ROW * row++;
        g_string_append_printf(out,
                               "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\" "
                               "fill=\"%s\"/>\n",
                               x + 1, y + 1, width - 2, ROW - 2, shade->fill);
        append_text(out, x + width / 2, y + 22, ink, table_text(table, row, column));
    }
    return x + width;
}

void format_svg(GString *out, const struct results *results)
{
    g_autoptr(groups) arches = CELLS_BY(arch, results->cells);
    g_autoptr(GPtrArray) notes = summarise_notes(results);
    g_autoptr(table) table = matrix_table(results, false);
    struct totals totals = cells_total(results->cells);
    const char *title =
        intern_printf("Exact, as a share of snapshots, in %s", describe_totals(&totals));
    g_autoptr(GString) body = g_string_new(NULL);
    int x = 0, y = HEADING;
    append_text(body, MARGIN, MARGIN + 10, "font-weight=\"bold\"", title);
    for (unsigned row = 1; row < table_rows(table); row++, y += ROW) {
        append_text(body, MARGIN, y + 22, "font-weight=\"bold\"", table_text(table, row, 0));
        x = MAX(x, MARGIN + width_of(table_text(table, row, 0)));
    }
    for (unsigned column = 1; column < table->columns; column++)
        x = append_column(body, arches, table, column, x);
    FOR_EACH (const char, note, notes)
        append_text(body, MARGIN, y += NOTE, "font-size=\"11\" fill=\"#4c5563\"", note);
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "font-family=\"sans-serif\" font-size=\"13\" fill=\"#14181f\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n%s</svg>\n",
                           MAX(MAX(x + MARGIN, LEAST_WIDTH), width_of(title) + MARGIN), y + MARGIN,
                           body->str);
}
