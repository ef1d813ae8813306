/* Two callchains side by side. Of long ones it keeps the start, the culprit and where they part. */
#include "harness/report/explanation_text.h"

#include "harness/explain/cfi_text.h"

#include <inttypes.h>
#include <stdio.h>

#define GAP 2
#define SHORT_CHAIN 8

struct table {
    struct screen *screen;
    const struct replay *replay;
    const struct titled_chain *chains;
    size_t culprit, parting, rows;
    int margin, width;
};

static const char *walk_end_text(enum walk_end end)
{
    static const char *const texts[] = {[WALK_OUTERMOST] = "ends as if complete",
                                        [WALK_ERROR] = "stops with an error",
                                        [WALK_ENDLESS] = "goes in circles",
                                        [WALK_HANG] = "hangs",
                                        [WALK_CRASH] = "crashes"};
    return texts[end];
}

/* A frame's function, and its source line or else its module. */
static void describe(const struct chain_frame *frame, size_t level, char **function, char **where)
{
    const struct place *place = &frame->place;
    uint64_t own = frame->pc - (place->module ? place->module->bias : 0);
    g_autofree char *name = printable(place_function_name(*place));
    g_autofree char *module = printable(place_module_name(*place));
    bool interrupted = level && frame->kind == FRAME_INTERRUPTED;
    enum frame_kind kind = level && !interrupted ? FRAME_CALLER : FRAME_INTERRUPTED;
    g_autofree char *line = source_line(place->module, frame_place(kind, frame->pc));
    *function = place->symbol ? g_strdup_printf("%s+0x%" PRIx64, name, own - place->symbol->start)
                              : g_strdup_printf("0x%" PRIx64, own);
    *where =
        g_strdup_printf(line || (place->module && place->module->file->vdso) ? "%s%s" : "(%s)%s",
                        line            ? line
                        : place->module ? module
                                        : "in no file",
                        interrupted ? ", interrupted" : "");
}

/* One or two lines, and then NULL. */
static void cell_lines(const struct table *table, int side, size_t level, char *lines[2])
{
    const struct titled_chain *chain = &table->chains[side];
    const struct chain_frame *frame = chain->frames ? callchain_at(chain->frames, level) : NULL;
    if (!frame) {
        if (chain->frames && !chain->is_true && level == chain->frames->len)
            lines[0] = g_strdup_printf("(%s)", walk_end_text(chain->end));
        return;
    }
    g_autofree char *function = NULL, *where = NULL;
    describe(frame, level, &function, &where);
    if (text_width(function) + 1 + text_width(where) <= table->width) {
        lines[0] = g_strjoin(" ", function, where, NULL);
    } else {
        g_autofree char *indented = g_strconcat("  ", where, NULL);
        lines[0] = shortened(function, table->width);
        lines[1] = shortened(indented, table->width);
    }
}

static void render_pair(const struct table *table, const char *left, const char *right,
                        enum colour left_colour, enum colour right_colour)
{
    screen_padded(table->screen, left_colour, left ? left : "", right ? table->width + GAP : 0);
    screen_print(table->screen, right_colour, "%s", right ? right : "");
    screen_newline(table->screen);
}

static void render_rule(const struct table *table, enum colour colour, const char *text)
{
    g_autofree char *dashes = g_strnfill(SCREEN_WIDTH - table->margin - strlen(text) - 5, '-');
    screen_print(table->screen, colour, "%*s-- %s %s", table->margin, "", text, dashes);
    screen_newline(table->screen);
}

static void render_parting(const struct table *table, bool judged)
{
    g_autofree char *text =
        !judged ? g_strdup("they part here, beyond what is judged")
        : table->culprit == NO_LEVEL || !table->chains[0].is_true
            ? g_strdup("they part here")
            : g_strdup_printf("they part here; the culprit is frame %zu", table->culprit);
    render_rule(table, judged ? COLOUR_RED : COLOUR_DIM, text);
}

static void render_level(const struct table *table, size_t level)
{
    char *left[2] = {0}, *right[2] = {0};
    cell_lines(table, 0, level, left);
    cell_lines(table, 1, level, right);
    enum colour colour = level >= table->parting ? COLOUR_RED : COLOUR_NONE;
    for (int i = 0; i < 2 && (left[i] || right[i]); i++) {
        if (i == 0)
            screen_print(table->screen, COLOUR_NONE, "%c%*zu ", level == table->culprit ? '>' : ' ',
                         table->margin - 2, level);
        else
            screen_print(table->screen, COLOUR_NONE, "%*s", table->margin, "");
        render_pair(table, left[i], right[i], COLOUR_NONE, colour);
        g_free(left[i]);
        g_free(right[i]);
    }
}

static bool is_near(size_t level, size_t centre, size_t after)
{
    return centre != NO_LEVEL && level + 1 >= centre && level <= centre + after;
}

static bool is_shown(const struct table *table, size_t level)
{
    return table->rows <= SHORT_CHAIN || level < (table->parting == NO_LEVEL ? SHORT_CHAIN : 2) ||
           is_near(level, table->culprit, 1) || is_near(level, table->parting, 2);
}

static void render_levels(const struct table *table)
{
    size_t window = table->chains[0].is_true ? replay_judged_depth(table->replay) : NO_LEVEL,
           hidden = 0;
    for (size_t level = 0; level <= table->rows; level++) {
        if (level < table->rows && !is_shown(table, level)) {
            hidden++;
            continue;
        }
        if (hidden)
            screen_print(table->screen, COLOUR_NONE, "%*s... %zu more frame%s\n", table->margin, "",
                         hidden, hidden > 1 ? "s" : "");
        if (level == table->parting)
            render_parting(table, level < window);
        else if (level == window && level < table->rows && table->parting > level)
            render_rule(table, COLOUR_DIM, "not judged from here on");
        if (level < table->rows || !hidden)
            render_level(table, level);
        hidden = 0;
    }
}

void render_chains(struct screen *screen, const struct explanation *explanation)
{
    const struct titled_chain *chains = explanation->chains;
    const GArray *right = chains[1].frames;
    struct table table = {screen,
                          &explanation->request.position->replay,
                          chains,
                          explanation->culprit,
                          explanation->parting,
                          .rows = MAX(chains[0].frames->len, right ? right->len : 0)};
    table.margin = 2 + MAX(snprintf(NULL, 0, "%zu", table.rows), 2);
    table.width = (SCREEN_WIDTH - table.margin - GAP) / (right ? 2 : 1);

    g_autofree char *name = right ? printable(chains[1].title) : NULL;
    g_autofree char *right_title = right ? shortened(name, table.width) : NULL;
    screen_print(screen, COLOUR_NONE, "%*s", table.margin, "");
    render_pair(&table, chains[0].title, right_title, COLOUR_BOLD, COLOUR_BOLD);
    render_levels(&table);
}
