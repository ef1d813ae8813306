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

static const struct shade *shade_of(const json_t *sums)
{
    static const struct shade none = {0, "#f0f1f3", "#14181f"};
    const struct shade *shade = shades;
    if (!number_of(sums, "snapshots"))
        return &none;
    while ((double)number_of(sums, "exact") / (double)number_of(sums, "snapshots") < shade->least)
        shade++;
    return shade;
}

static void append_text(GString *out, int x, int y, const char *attributes, const char *text)
{
    g_string_append_printf(out, "<text x=\"%d\" y=\"%d\" %s>", x, y, attributes);
    append_markup(out, text);
    g_string_append(out, "</text>\n");
}

static const char *text_at(const json_t *table, size_t row, size_t column)
{
    return json_string_value(json_array_get(json_array_get(table, row), column));
}

static int width_of(const char *text)
{
    return (int)g_utf8_strlen(text, -1) * CHARACTER + MARGIN;
}

/* Returns where the next column starts. */
static int append_column(GString *out, const json_t *matrix, const json_t *table, size_t column,
                         int x)
{
    const char *unwinder = text_at(table, 0, column), *arch;
    int width = MAX(width_of(unwinder), LEAST_COLUMN), row = 0;
    const json_t *sums;
    append_text(out, x + width / 2, HEADING - 10, "text-anchor=\"middle\" font-weight=\"bold\"",
                unwinder);
    json_object_foreach (json_object_get(matrix, "rows"), arch, sums) {
        const struct shade *shade = shade_of(json_object_get(sums, unwinder));
        g_autofree char *ink = g_strdup_printf("text-anchor=\"middle\" fill=\"%s\"", shade->ink);
        int y = HEADING + ROW * row++;
        g_string_append_printf(out,
                               "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\" "
                               "fill=\"%s\"/>\n",
                               x + 1, y + 1, width - 2, ROW - 2, shade->fill);
        append_text(out, x + width / 2, y + 22, ink, text_at(table, row, column));
    }
    return x + width;
}

void format_svg(GString *out, const json_t *results)
{
    json_auto_t *matrix = summarise_matrix(results), *notes = summarise_notes(results);
    json_auto_t *table = matrix_table(results, matrix, "exact", "snapshots");
    g_autofree char *totals = describe_totals(json_object_get(matrix, "totals"));
    g_autofree char *title = g_strconcat("Exact, as a share of snapshots, in ", totals, NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    int x = 0, y = HEADING;
    append_text(body, MARGIN, MARGIN + 10, "font-weight=\"bold\"", title);
    for (size_t row = 1; row < json_array_size(table); row++, y += ROW) {
        append_text(body, MARGIN, y + 22, "font-weight=\"bold\"", text_at(table, row, 0));
        x = MAX(x, MARGIN + width_of(text_at(table, row, 0)));
    }
    for (size_t column = 1; column < json_array_size(json_array_get(table, 0)); column++)
        x = append_column(body, matrix, table, column, x);
    for (size_t i = 0; i < json_array_size(notes); i++)
        append_text(body, MARGIN, y += NOTE, "font-size=\"11\" fill=\"#4c5563\"",
                    json_string_value(json_array_get(notes, i)));
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "font-family=\"sans-serif\" font-size=\"13\" fill=\"#14181f\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n%s</svg>\n",
                           MAX(MAX(x + MARGIN, LEAST_WIDTH), width_of(title) + MARGIN), y + MARGIN,
                           body->str);
}
