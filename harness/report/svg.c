#include "harness/report/formats.h"

#define BOLD "font-weight=\"bold\""
#define SMALL "font-size=\"11\" fill=\"#4c5563\""

enum {
    MARGIN = 16,
    HEADING = 102,
    ROW = 30,
    BASELINE = 20, /* of the text in a row */
    NOTE = 18,
    CHARACTER = 8, /* no narrower than a character of the text */
    LEAST_COLUMN = 132,
    LEAST_WIDTH = 920,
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

static void append_square(GString *out, const struct standing *standing, int x, int y, int width)
{
    const struct shade *shade = shade_of(standing->scores);
    const char *own = own_fault_text(standing);
    int gap = x + width / 2 + CHARACTER / 2;
    g_string_append_printf(
        out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\" fill=\"%s\"/>\n", x + 1,
        y + 1, width - 2, ROW - 2, shade->fill);
    append_text(out, gap, y + BASELINE,
                intern_printf("text-anchor=\"end\" fill=\"%s\"", shade->ink),
                exact_text(standing, false));
    if (*own)
        append_text(out, gap + CHARACTER / 2, y + BASELINE,
                    intern_printf("font-size=\"11\" fill=\"%s\"", shade->ink), own);
}

/* Returns where the next column starts. */
static int append_column(GString *out, const struct results *results,
                         const struct headline *headline, unsigned column, int x)
{
    const struct group *arch = headline->arches->all->pdata[column];
    const char *name = marked_arch(results, arch->name), *source = describe_source(arch->items);
    int width = MAX(width_of(name), LEAST_COLUMN);
    append_text(out, x + width / 2, HEADING - 22, "text-anchor=\"middle\" " BOLD, name);
    if (source)
        append_text(out, x + width / 2, HEADING - 7, "text-anchor=\"middle\" " SMALL, source);
    for (unsigned row = 0; row < headline->unwinders->all->len; row++)
        append_square(out, standing_at(headline, row, column), x, HEADING + ROW * (int)row, width);
    return x + width;
}

void format_svg(GString *out, const struct results *results)
{
    g_auto(headline) headline = headline_of(results->cells);
    g_autoptr(GPtrArray) notes = summarise_notes(results);
    struct totals totals = cells_total(results->cells);
    const char *title = intern_printf(HEADLINE_TITLE ", in %s", describe_totals(&totals));
    g_autoptr(GString) body = g_string_new(NULL);
    int x = 0, y = HEADING;
    append_text(body, MARGIN, MARGIN + 10, BOLD, title);
    append_text(body, MARGIN, MARGIN + 10 + NOTE, SMALL,
                OWN_FAULT_CAPTION " " OTHER_FAULTS_CAPTION);
    FOR_EACH (const struct group, unwinder, headline.unwinders->all) {
        append_text(body, MARGIN, y + BASELINE, BOLD, unwinder->name);
        x = MAX(x, MARGIN + width_of(unwinder->name));
        y += ROW;
    }
    for (unsigned column = 0; column < headline.arches->all->len; column++)
        x = append_column(body, results, &headline, column, x);
    FOR_EACH (const char, note, notes)
        append_text(body, MARGIN, y += NOTE, SMALL, note);
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "font-family=\"sans-serif\" font-size=\"13\" fill=\"#14181f\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n%s</svg>\n",
                           MAX(MAX(x + MARGIN, LEAST_WIDTH), width_of(title) + MARGIN), y + MARGIN,
                           body->str);
}
