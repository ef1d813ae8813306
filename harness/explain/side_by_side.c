#include "harness/explain/side_by_side.h"

#include "harness/explain/words.h"
#include "harness/report/chains.h"

#include <inttypes.h>
#include <stdio.h>

#define GAP 2
#define SHORT_CHAIN 8

struct table {
    const struct replay *replay;
    const struct chain_text *chain_texts[2];
    GArray *links[2];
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

static const struct chain_frame *link_at(const struct table *table, int side, size_t level)
{
    const GArray *links = table->links[side];
    return level < links->len ? &g_array_index(links, struct chain_frame, level) : NULL;
}

/* A frame's function, and its source line or else its module. */
static void describe(const struct chain_frame *link, size_t level, char **function, char **where)
{
    const struct place *place = &link->place;
    uint64_t own = link->pc - (place->module ? place->module->bias : 0);
    g_autofree char *name = printable(place_function_name(*place));
    g_autofree char *module = printable(place_module_name(*place));
    enum frame_kind kind =
        level && !(level && link->kind == FRAME_INTERRUPTED) ? FRAME_CALLER : FRAME_INTERRUPTED;
    g_autofree char *line = source_line(place->module, frame_place(kind, link->pc));
    *function = place->symbol ? g_strdup_printf("%s+0x%" PRIx64, name, own - place->symbol->start)
                              : g_strdup_printf("0x%" PRIx64, own);
    *where =
        g_strdup_printf(line || (place->module && place->module->file->vdso) ? "%s%s" : "(%s)%s",
                        line            ? line
                        : place->module ? module
                                        : "in no file",
                        (level && link->kind == FRAME_INTERRUPTED) ? ", interrupted" : "");
}

/* One or two lines, and then NULL. */
static void cell_lines(const struct table *table, int side, size_t level, char *lines[2])
{
    const struct chain_frame *link = link_at(table, side, level);
    const struct chain_text *chain_text = table->chain_texts[side];
    if (!link) {
        if (chain_text && chain_text->walk && level == chain_text->walk->depth)
            lines[0] = g_strdup_printf("(%s)", walk_end_text(chain_text->walk->end));
        return;
    }
    g_autofree char *function = NULL, *where = NULL;
    describe(link, level, &function, &where);
    if (text_width(function) + 1 + text_width(where) <= table->width) {
        lines[0] = g_strjoin(" ", function, where, NULL);
    } else {
        g_autofree char *indented = g_strconcat("  ", where, NULL);
        lines[0] = shortened(function, table->width);
        lines[1] = shortened(indented, table->width);
    }
}

static void print_pair(const struct table *table, const char *left, const char *right,
                       enum colour left_colour, enum colour right_colour)
{
    print_padded(left_colour, left ? left : "", right ? table->width + GAP : 0);
    print_coloured(right_colour, "%s", right ? right : "");
    printf("\n");
}

static void print_rule(const struct table *table, enum colour colour, const char *text)
{
    g_autofree char *dashes = g_strnfill(SCREEN_WIDTH - table->margin - strlen(text) - 5, '-');
    print_coloured(colour, "%*s-- %s %s", table->margin, "", text, dashes);
    printf("\n");
}

static void print_parting(const struct table *table, bool judged)
{
    g_autofree char *text =
        !judged ? g_strdup("they part here, beyond what is judged")
        : table->culprit == NO_LEVEL || table->chain_texts[0]->walk
            ? g_strdup("they part here")
            : g_strdup_printf("they part here; the culprit is frame %zu", table->culprit);
    print_rule(table, judged ? COLOUR_RED : COLOUR_DIM, text);
}

static void print_level(const struct table *table, size_t level)
{
    char *left[2] = {0}, *right[2] = {0};
    cell_lines(table, 0, level, left);
    cell_lines(table, 1, level, right);
    enum colour colour = level >= table->parting ? COLOUR_RED : COLOUR_NONE;
    for (int i = 0; i < 2 && (left[i] || right[i]); i++) {
        if (i == 0)
            printf("%c%*zu ", level == table->culprit ? '>' : ' ', table->margin - 2, level);
        else
            printf("%*s", table->margin, "");
        print_pair(table, left[i], right[i], COLOUR_NONE, colour);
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

static void print_levels(const struct table *table)
{
    const struct replay *replay = table->replay;
    size_t window = table->chain_texts[0]->walk ? NO_LEVEL : replay_judged_depth(replay),
           hidden = 0;
    for (size_t level = 0; level <= table->rows; level++) {
        if (level < table->rows && !is_shown(table, level)) {
            hidden++;
            continue;
        }
        if (hidden)
            printf("%*s... %zu more frame%s\n", table->margin, "", hidden, hidden > 1 ? "s" : "");
        if (level == table->parting)
            print_parting(table, level < window);
        else if (level == window && level < table->rows && table->parting > level)
            print_rule(table, COLOUR_DIM, "not judged from here on");
        if (level < table->rows || !hidden)
            print_level(table, level);
        hidden = 0;
    }
}

static size_t find_parting(const struct table *table)
{
    for (size_t level = 0; table->chain_texts[1] && level < table->rows; level++) {
        const struct chain_frame *left = link_at(table, 0, level),
                                 *right = link_at(table, 1, level);
        if (!left || !right || left->pc != right->pc)
            return level;
    }
    return NO_LEVEL;
}

void print_columns(const struct replay *replay, const struct chain_text *left,
                   const struct chain_text *right, size_t culprit)
{
    g_autoptr(GArray) left_links = callchain_of(replay, left->walk);
    g_autoptr(GArray) right_links =
        right ? callchain_of(replay, right->walk) : g_array_new(false, false, 1);
    struct table table = {replay,
                          {left, right},
                          {left_links, right_links},
                          culprit,
                          .rows = MAX(left_links->len, right_links->len)};
    table.parting = find_parting(&table);
    table.margin = 2 + MAX(snprintf(NULL, 0, "%zu", table.rows), 2);
    table.width = (SCREEN_WIDTH - table.margin - GAP) / (right ? 2 : 1);

    g_autofree char *left_title = shortened(left->title, table.width);
    g_autofree char *right_title = right ? shortened(right->title, table.width) : NULL;
    printf("%*s", table.margin, "");
    print_pair(&table, left_title, right_title, COLOUR_BOLD, COLOUR_BOLD);
    print_levels(&table);
}
