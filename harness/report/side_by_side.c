/* Two callchains side by side. Of long ones it keeps the start, the culprit and where they part. */
#include "harness/report/explanation_text.h"

#include "harness/report/listing.h"

#define GAP 2
#define SHORT_CHAIN 8

struct table {
    struct screen *screen;
    const struct replay *replay;
    const struct titled_chain *chains;
    size_t culprit, parting, rows;
    int margin, width;
    bool judges_all, parts_at_fault, inlined;
};

static const char *const walk_end_texts[] = {[WALK_OUTERMOST] = "(ends as if complete)",
                                             [WALK_ERROR] = "(stops with an error)",
                                             [WALK_ENDLESS] = "(goes in circles)",
                                             [WALK_HANG] = "(hangs)",
                                             [WALK_CRASH] = "(crashes)"};

/* On one line if they fit, or else on two. `where` may be NULL. */
static void add_place(GPtrArray *lines, const char *function, const char *where, int width)
{
    bool fits = where && text_width(function) + 1 + text_width(where) <= width;
    g_ptr_array_add(lines, (char *)(fits ? intern_printf("%s %s", function, where) : function));
    if (where && !fits)
        g_ptr_array_add(lines, (char *)shortened(intern_printf("  %s", where), width));
}

static const char *function_text(const struct chain_frame *frame, int width)
{
    struct named_function function = frame_function(frame);
    uint64_t own = frame->pc - (frame->place.module ? frame->place.module->bias : 0);
    if (!function.name)
        return intern_printf("0x%" PRIx64, own);
    const char *offset = intern_printf("+0x%" PRIx64, own - function.start);
    return intern_printf(
        "%s%s",
        name_within(place_function_name(frame->place), function.name, width - text_width(offset)),
        offset);
}

/* Its source line, or else its module, unless its name has that in it. */
static const char *where_text(const struct chain_frame *frame, const struct source *source,
                              bool interrupted)
{
    const struct module *module = frame->place.module;
    struct named_function function = frame_function(frame);
    g_autofree char *file = printable(module ? module->file->name : "in no file");
    const char *where = source_text(source);
    if (!where && module && function.name == name_by_address(module->file, function.start))
        return interrupted ? "(interrupted)" : NULL;
    if (!where)
        where = intern_printf(module && module->file->vdso ? "%s" : "(%s)", file);
    return intern_printf("%s%s", where, interrupted ? ", interrupted" : "");
}

/* A frame's function and where it is. Its inlined calls may come first. */
static void describe(const struct table *table, const struct chain_frame *frame, size_t level,
                     GPtrArray *lines)
{
    const struct place *place = &frame->place;
    bool interrupted = level && frame->kind == FRAME_INTERRUPTED;
    enum frame_kind kind = level && !interrupted ? FRAME_CALLER : FRAME_INTERRUPTED;
    const GArray *sources = sources_at(place->module, frame_place(kind, frame->pc));
    const struct source *source = source_at(sources, 0);
    for (; table->inlined && source->name; source++)
        add_place(lines, name_within(source->symbol, source->name, table->width),
                  intern_printf("%s%sinlined", source->path ? source_text(source) : "",
                                source->path ? ", " : ""),
                  table->width);
    add_place(lines, function_text(frame, table->width), where_text(frame, source, interrupted),
              table->width);
}

/* There are none where the chain has nothing to show. */
static GPtrArray *cell_lines(const struct table *table, int side, size_t level)
{
    const struct titled_chain *chain = &table->chains[side];
    const struct chain_frame *frame = chain->frames ? callchain_at(chain->frames, level) : NULL;
    GPtrArray *lines = g_ptr_array_new();
    if (frame)
        describe(table, frame, level, lines);
    else if (chain->frames && !chain->is_true && level == chain->frames->len)
        g_ptr_array_add(lines, (char *)walk_end_texts[chain->end]);
    return lines;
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
    g_autoptr(GPtrArray) left = cell_lines(table, 0, level), right = cell_lines(table, 1, level);
    enum colour colour = level >= table->parting ? COLOUR_RED : COLOUR_NONE;
    for (unsigned i = 0; i < MAX(left->len, right->len); i++) {
        if (i == 0)
            screen_print(table->screen, COLOUR_NONE, "%c%*zu ", level == table->culprit ? '>' : ' ',
                         table->margin - 2, level);
        else
            screen_print(table->screen, COLOUR_NONE, "%*s", table->margin, "");
        render_pair(table, i < left->len ? left->pdata[i] : NULL,
                    i < right->len ? right->pdata[i] : NULL, COLOUR_NONE, colour);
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
                          .rows = MAX(chains[0].frames->len, right ? right->len : 0),
                          .inlined = explanation->request.lines};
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
