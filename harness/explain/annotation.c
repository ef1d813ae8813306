#include "harness/explain/annotation.h"

#include "harness/explain/arrows.h"
#include "harness/explain/remarks.h"
#include "harness/explain/words.h"

#include <inttypes.h>
#include <stdio.h>

#define SHORT_ROUTINE 18
#define LINES_BEFORE 6
#define LINES_AFTER 5
#define MAX_PROLOGUE_LINES 5
#define MAX_CFA_WIDTH 9
#define TEXT_WIDTH 28

enum mark {
    MARK_WRONG,
    MARK_ELSEWHERE,
    MARK_EXACT,
    MARK_UNJUDGED,
    MARK_ABSENT,
};

static const struct {
    const char *word;
    enum colour colour;
} marks[] = {{"WRONG", COLOUR_RED},
             {"outer", COLOUR_YELLOW},
             {"exact", COLOUR_GREEN},
             {"?", COLOUR_NONE},
             {"-", COLOUR_DIM}};

struct page {
    const struct routine *routine;
    const struct annotation_options *options;
    const bool *shown;
    size_t focus;
    struct arrows arrows;
    int address_width, cfa_width;
    unsigned marks_used;
};

static enum mark mark_of(const struct line *line)
{
    return line->wrong             ? MARK_WRONG
           : line->wrong_elsewhere ? MARK_ELSEWHERE
           : line->exact           ? MARK_EXACT
           : line->unjudged        ? MARK_UNJUDGED
                                   : MARK_ABSENT;
}

/* The neighbours of the focus, and the first instructions that shape its frame. */
static bool *choose_lines(const struct routine *routine, size_t focus, bool whole)
{
    size_t count = routine->lines->len, shaping = 0;
    bool *shown = g_new(bool, count);
    for (size_t i = 0; i < count; i++)
        shown[i] =
            whole || count <= SHORT_ROUTINE ||
            (i + LINES_BEFORE >= focus && i <= focus + LINES_AFTER) ||
            (i < focus && shaping < MAX_PROLOGUE_LINES && shapes_frame(routine, i) && ++shaping);
    /* To say that one line is left out takes as much room as the line. */
    for (size_t i = 0; i < count; i++)
        shown[i] |= (i == 0 || shown[i - 1]) && (i + 1 == count || shown[i + 1]);
    return shown;
}

static char *address_text(const struct routine *routine, const struct line *line)
{
    uint64_t address = line->instruction.address;
    return routine->place.symbol ? g_strdup_printf("+0x%" PRIx64, address - routine->start)
                                 : g_strdup_printf("0x%" PRIx64, address);
}

static char *cfa_text(const struct routine *routine, const struct line *line)
{
    const struct module *module = routine->place.module;
    const struct cfi_row *row = module ? cfi_row_at(module->file, line->instruction.address) : NULL;
    if (!row)
        return g_strdup("");
    g_autofree char *expression = expression_text(routine->snapshot->arch, &row->cfa);
    GString *text = g_string_new(expression);
    g_string_replace(text, " ", "", 0);
    if (text->len > MAX_CFA_WIDTH)
        g_string_assign(text, "computed");
    return g_string_free(text, false);
}

static char *raw_text(const struct arch *arch, const struct line *line)
{
    GString *text = g_string_new(NULL);
    unsigned unit = line->data ? 1 : arch->instruction_alignment;
    for (unsigned at = 0; at < line->instruction.size; at += unit)
        g_string_append_printf(text, "%s%0*" PRIx64, at ? " " : "", 2 * (int)unit,
                               unit == 1 ? line->bytes[at]
                                         : arch_integer(arch, line->bytes + at, unit));
    return g_string_free(text, false);
}

/* Every objdump puts a target last, but each writes it in its own way. */
static char *instruction_text(const struct routine *routine, const struct line *line)
{
    char *text = line->text ? g_strdup(line->text) : raw_text(routine->snapshot->arch, line);
    if (!line->instruction.direct)
        return text;
    g_autofree char *start = text, *target = routine_target(routine, line->instruction.target);
    size_t kept = strlen(start);
    while (line->text && kept && !strchr(", ", start[kept - 1]))
        kept--;
    return g_strdup_printf("%.*s%s%s", (int)kept, start, line->text ? "" : " to ", target);
}

/* Prints all that comes before an instruction's text, and returns its width. */
static int print_margin(const struct page *page, size_t index, bool after)
{
    const struct line *line = routine_at(page->routine, index);
    g_autofree char *address = address_text(page->routine, line);
    g_autofree char *cfa = cfa_text(page->routine, line);
    g_autofree char *lanes = arrows_margin(&page->arrows, index, after);
    int mark_width = page->options->absent ? (int)strlen("WRONG ") : 0;
    printf("%s ", !after && index == page->focus ? ">" : " ");
    print_padded(marks[mark_of(line)].colour, mark_width && !after ? marks[mark_of(line)].word : "",
                 mark_width);
    print_padded(COLOUR_NONE, after ? "" : address, page->address_width);
    print_padded(COLOUR_DIM, after ? "" : cfa, page->cfa_width);
    printf("%s%s ", lanes, after ? " " : arrows_sign(&page->arrows, &line->instruction));
    return 2 + mark_width + page->address_width + page->cfa_width + text_width(lanes) + 2;
}

static void print_code_line(struct page *page, size_t index)
{
    const struct line *line = routine_at(page->routine, index);
    int room = SCREEN_WIDTH - print_margin(page, index, false);
    g_autofree char *whole = instruction_text(page->routine, line), *text = shortened(whole, room);
    g_autofree char *remark = line_remark(page->routine, index);
    int width = text_width(text), column = MIN(TEXT_WIDTH, room - text_width(remark));
    print_coloured(index == page->focus ? COLOUR_BOLD : COLOUR_NONE, "%s", text);
    if (remark[0] && MAX(column, width + 2) + text_width(remark) > room) {
        printf("\n");
        print_margin(page, index, true);
        width = 0;
    }
    if (remark[0]) {
        g_autofree char *fitted = shortened(remark, room - 2);
        print_coloured(COLOUR_DIM, "%*s%s", MAX(column - width, 2), "", fitted);
    }
    printf("\n");
    page->marks_used |= 1U << mark_of(line);
}

/* Returns the index after the gap. */
static size_t print_gap(const struct page *page, size_t start)
{
    size_t end = start, wrong = 0;
    for (; end < page->routine->lines->len && !page->shown[end]; end++)
        wrong += mark_of(routine_at(page->routine, end)) == MARK_WRONG;
    print_margin(page, start ? start - 1 : end - 1, true);
    printf("... %zu instructions", end - start);
    if (wrong)
        printf(", %zu of them wrong", wrong);
    printf("\n");
    return end;
}

static void measure(struct page *page)
{
    for (size_t i = 0; i < page->routine->lines->len; i++) {
        if (!page->shown[i])
            continue;
        g_autofree char *address = address_text(page->routine, routine_at(page->routine, i));
        g_autofree char *cfa = cfa_text(page->routine, routine_at(page->routine, i));
        page->address_width = MAX(page->address_width, text_width(address) + 1);
        page->cfa_width = MAX(page->cfa_width, cfa[0] ? MAX(text_width(cfa), 3) + 1 : 0);
    }
}

static void print_heading(const struct page *page)
{
    printf("  ");
    print_coloured(COLOUR_DIM, "%s%-*s%s", page->options->absent ? "walk  " : "",
                   page->cfa_width ? page->address_width : 0, "at", page->cfa_width ? "CFA" : "");
    printf("\n");
}

static void print_legend(const struct page *page)
{
    const char *const meanings[] = {[MARK_ELSEWHERE] = "wrong, by another frame's fault",
                                    [MARK_UNJUDGED] = "unjudged",
                                    [MARK_ABSENT] = page->options->absent};
    g_autoptr(GString) legend = g_string_new(NULL);
    for (size_t mark = 0; page->options->absent && mark < G_N_ELEMENTS(meanings); mark++)
        if (meanings[mark] && page->marks_used >> mark & 1)
            g_string_append_printf(legend, "%s%s: %s", legend->len ? "; " : "", marks[mark].word,
                                   meanings[mark]);
    if (legend->len)
        print_paragraph(COLOUR_DIM, 2, "(%s)", legend->str);
}

void print_annotation(const struct routine *routine, const struct annotation_options *options)
{
    size_t focus = routine_line(routine, routine->focus) - routine_at(routine, 0);
    g_autofree bool *shown = choose_lines(routine, focus, options->whole);
    struct page page = {routine, options, shown, .focus = focus};
    arrows_init(&page.arrows, routine, shown, g_get_charset(NULL));
    measure(&page);
    print_heading(&page);
    for (size_t i = 0; i < routine->lines->len;) {
        if (shown[i])
            print_code_line(&page, i++);
        else
            i = print_gap(&page, i);
    }
    print_legend(&page);
    arrows_clear(&page.arrows);
}
