/* Two callchains side by side. Of long ones it keeps the start, the culprit and where they part. */
#include "harness/report/explanation_text.h"

#include "harness/explain/cfi_text.h"

#define GAP 2
#define SHORT_CHAIN 8

struct table {
    struct screen *screen;
    const struct replay *replay;
    const struct titled_chain *chains;
    size_t culprit, parting, rows;
    int margin, width;
    bool judges_all, parts_at_fault;
};

static const char *const walk_end_texts[] = {[WALK_OUTERMOST] = "(ends as if complete)",
                                             [WALK_ERROR] = "(stops with an error)",
                                             [WALK_ENDLESS] = "(goes in circles)",
                                             [WALK_HANG] = "(hangs)",
                                             [WALK_CRASH] = "(crashes)"};

/* One or two lines: a frame's function, and its source line or else its module. */
static void describe(const struct chain_frame *frame, size_t level, int width, const char *lines[2])
{
    const struct place *place = &frame->place;
    uint64_t own = frame->pc - (place->module ? place->module->bias : 0);
    g_autofree char *name = printable(place_function_name(*place));
    g_autofree char *module = printable(place->module ? place_module_name(*place) : "in no file");
    bool interrupted = level && frame->kind == FRAME_INTERRUPTED;
    enum frame_kind kind = level && !interrupted ? FRAME_CALLER : FRAME_INTERRUPTED;
    const char *line = source_line(place->module, frame_place(kind, frame->pc));
    const char *function = place->symbol
                               ? intern_printf("%s+0x%" PRIx64, name, own - place->symbol->start)
                               : intern_printf("0x%" PRIx64, own);
    const char *where =
        intern_printf(line || (place->module && place->module->file->vdso) ? "%s%s" : "(%s)%s",
                      line ? line : module, interrupted ? ", interrupted" : "");
    bool fits = text_width(function) + 1 + text_width(where) <= width;
    lines[0] = fits ? intern_printf("%s %s", function, where) : shortened(function, width);
    lines[1] = fits ? NULL : shortened(intern_printf("  %s", where), width);
}

/* It leaves the lines alone where the chain has nothing to show. */
static void cell_lines(const struct table *table, int side, size_t level, const char *lines[2])
{
    const struct titled_chain *chain = &table->chains[side];
    const struct chain_frame *frame = chain->frames ? callchain_at(chain->frames, level) : NULL;
    if (frame)
        describe(frame, level, table->width, lines);
    else if (chain->frames && !chain->is_true && level == chain->frames->len)
        lines[0] = walk_end_texts[chain->end];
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
    const char *text = judged ? "they part here" : "they part here, beyond what is judged";
    if (judged && table->culprit != NO_LEVEL && table->parts_at_fault && table->chains[0].is_true)
        text = intern_printf("they part here; the culprit is frame %zu", table->culprit);
    render_rule(table, judged ? COLOUR_RED : COLOUR_DIM, text);
}

static void render_level(const struct table *table, size_t level)
{
    const char *left[2] = {0}, *right[2] = {0};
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
    /* A flaw beyond the window is judged there. */
    if (table->judges_all)
        window = NO_LEVEL;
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
    table.judges_all = explanation_has_blame(explanation) && explanation->attempt->exact &&
                       table.replay->truth.whole;
    enum mismatch_kind kind =
        explanation_has_blame(explanation) ? explanation->attempt->verdict.kind : 0;
    table.parts_at_fault = !is_flaw(kind) || kind >= KIND_OUTER_FRAMES;
    table.margin = 2 + MAX(snprintf(NULL, 0, "%zu", table.rows), 2);
    table.width = (SCREEN_WIDTH - table.margin - GAP) / (right ? 2 : 1);

    g_autofree char *name = right ? printable(chains[1].title) : NULL;
    const char *right_title = right ? shortened(name, table.width) : NULL;
    screen_print(screen, COLOUR_NONE, "%*s", table.margin, "");
    render_pair(&table, chains[0].title, right_title, COLOUR_BOLD, COLOUR_BOLD);
    render_levels(&table);
}
