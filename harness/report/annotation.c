/* A function's disassembly, with its marks, arrows and remarks. */
#include "harness/report/explanation_text.h"

#include "harness/explain/cfi_text.h"
#include "harness/names/sources.h"
#include "harness/support/files.h"

#define SHORT_FUNCTION 18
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
    struct screen *screen;
    const struct disassembly *code;
    struct mark_words words;
    const bool *shown;
    size_t focus;
    struct arrows arrows;
    int address_width, cfa_width;
    unsigned marks_used;
    const char *source; /* the last that was shown */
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
static bool *choose_lines(const struct disassembly *code, size_t focus, bool whole)
{
    size_t count = code->lines->len, shaping = 0;
    bool *shown = g_new(bool, count);
    for (size_t i = 0; i < count; i++)
        shown[i] =
            whole || count <= SHORT_FUNCTION ||
            (i + LINES_BEFORE >= focus && i <= focus + LINES_AFTER) ||
            (i < focus && shaping < MAX_PROLOGUE_LINES && shapes_frame(code, i) && ++shaping);
    /* To say that one line is left out takes as much room as the line. */
    for (size_t i = 0; i < count; i++)
        shown[i] |= (i == 0 || shown[i - 1]) && (i + 1 == count || shown[i + 1]);
    return shown;
}

static const char *address_text(const struct disassembly *code, const struct line *line)
{
    uint64_t address = line->instruction.address;
    return code->name ? intern_printf("+0x%" PRIx64, address - code->start)
                      : intern_printf("0x%" PRIx64, address);
}

static const char *cfa_text(const struct disassembly *code, const struct line *line)
{
    const struct module *module = code->place.module;
    const struct cfi_row *row = module ? cfi_row_at(module->file, line->instruction.address) : NULL;
    if (!row)
        return "";
    g_autoptr(GString) text = g_string_new(expression_text(code->snapshot->arch, &row->cfa));
    g_string_replace(text, " ", "", 0);
    return text->len > MAX_CFA_WIDTH ? "computed" : intern_text(text->str);
}

static const char *raw_text(const struct arch *arch, const struct line *line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned unit = line->data ? 1 : arch->instruction_alignment;
    for (unsigned at = 0; at < line->instruction.size; at += unit)
        g_string_append_printf(text, "%s%0*" PRIx64, at ? " " : "", 2 * (int)unit,
                               unit == 1 ? line->bytes[at]
                                         : arch_integer(arch, line->bytes + at, unit));
    return intern_text(text->str);
}

/* Every objdump puts a target last, but each writes it in its own way. */
static const char *instruction_text(const struct disassembly *code, const struct line *line)
{
    const char *text = line->text ? line->text : raw_text(code->snapshot->arch, line);
    if (!line->instruction.direct)
        return text;
    const char *target = disassembly_target(code, line->instruction.target);
    size_t kept = strlen(text);
    while (line->text && kept && !strchr(", ", text[kept - 1]))
        kept--;
    return intern_printf("%.*s%s%s", (int)kept, text, line->text ? "" : " to ", target);
}

/* Prints all that comes before an instruction's text, and returns its width. */
static int render_margin(const struct page *page, size_t index, bool after)
{
    const struct line *line = disassembly_at(page->code, index);
    const char *address = address_text(page->code, line), *cfa = cfa_text(page->code, line);
    g_autofree char *lanes = arrows_margin(&page->arrows, index, after);
    const char *word = mark_of(line) == MARK_EXACT ? page->words.right : marks[mark_of(line)].word;
    int mark_width = page->words.absent ? (int)strlen("WRONG ") : 0;
    screen_print(page->screen, COLOUR_NONE, "%s ", !after && index == page->focus ? ">" : " ");
    screen_padded(page->screen, marks[mark_of(line)].colour, mark_width && !after ? word : "",
                  mark_width);
    screen_padded(page->screen, COLOUR_NONE, after ? "" : address, page->address_width);
    screen_padded(page->screen, COLOUR_DIM, after ? "" : cfa, page->cfa_width);
    screen_print(page->screen, COLOUR_NONE, "%s%s ", lanes,
                 after ? " " : arrows_sign(&page->arrows, &line->instruction));
    return 2 + mark_width + page->address_width + page->cfa_width + text_width(lanes) + 2;
}

/* It stands over the first of the instructions that share it. */
static void render_source(struct page *page, size_t index)
{
    const struct disassembly *code = page->code;
    uint64_t address = disassembly_at(code, index)->instruction.address + code->bias;
    const struct source *source = source_at(sources_at(code->place.module, address), 0);
    const char *text = source_text(source);
    if (text && source->name)
        text = intern_printf("%s, in %s", text,
                             name_within(source->symbol, source->name, SCREEN_WIDTH / 2));
    if (text != page->source) {
        screen_print(page->screen, COLOUR_DIM, "  %s",
                     text ? shortened(text, SCREEN_WIDTH - 2) : "no source line");
        screen_newline(page->screen);
    }
    page->source = text;
}

static void render_line(struct page *page, size_t index)
{
    const struct line *line = disassembly_at(page->code, index);
    if (page->code->with_sources)
        render_source(page, index);
    int room = SCREEN_WIDTH - render_margin(page, index, false);
    const char *text = shortened(instruction_text(page->code, line), room);
    const char *remark = line_remark(page->code, index);
    int width = text_width(text), column = MIN(TEXT_WIDTH, room - text_width(remark));
    screen_print(page->screen, index == page->focus ? COLOUR_BOLD : COLOUR_NONE, "%s", text);
    if (remark[0] && MAX(column, width + 2) + text_width(remark) > room) {
        screen_newline(page->screen);
        render_margin(page, index, true);
        width = 0;
    }
    if (remark[0])
        screen_print(page->screen, COLOUR_DIM, "%*s%s", MAX(column - width, 2), "",
                     shortened(remark, room - 2));
    screen_newline(page->screen);
    page->marks_used |= 1U << mark_of(line);
}

/* Returns the index after the gap. */
static size_t render_gap(const struct page *page, size_t start)
{
    size_t end = start, wrong = 0;
    for (; end < page->code->lines->len && !page->shown[end]; end++)
        wrong += mark_of(disassembly_at(page->code, end)) == MARK_WRONG;
    render_margin(page, start ? start - 1 : end - 1, true);
    screen_print(page->screen, COLOUR_NONE, "... %zu instructions", end - start);
    if (wrong)
        screen_print(page->screen, COLOUR_NONE, ", %zu of them wrong", wrong);
    screen_newline(page->screen);
    return end;
}

static void measure(struct page *page)
{
    for (size_t i = 0; i < page->code->lines->len; i++) {
        if (!page->shown[i])
            continue;
        const char *address = address_text(page->code, disassembly_at(page->code, i));
        const char *cfa = cfa_text(page->code, disassembly_at(page->code, i));
        page->address_width = MAX(page->address_width, text_width(address) + 1);
        page->cfa_width = MAX(page->cfa_width, cfa[0] ? MAX(text_width(cfa), 3) + 1 : 0);
    }
}

static void render_heading(const struct page *page)
{
    screen_print(page->screen, COLOUR_NONE, "  ");
    screen_print(page->screen, COLOUR_DIM, "%-*s%-*s%s",
                 page->words.absent ? (int)strlen("WRONG ") : 0,
                 page->words.absent ? page->words.title : "",
                 page->cfa_width ? page->address_width : 0, "at", page->cfa_width ? "CFA" : "");
    screen_newline(page->screen);
}

static void render_legend(const struct page *page)
{
    const char *const meanings[] = {[MARK_ELSEWHERE] = "wrong, by another frame's fault",
                                    [MARK_UNJUDGED] = "unjudged",
                                    [MARK_ABSENT] = page->words.absent};
    g_autoptr(GString) legend = g_string_new(NULL);
    for (size_t mark = 0; page->words.absent && mark < G_N_ELEMENTS(meanings); mark++)
        if (meanings[mark] && page->marks_used >> mark & 1)
            g_string_append_printf(legend, "%s%s: %s", legend->len ? "; " : "", marks[mark].word,
                                   meanings[mark]);
    if (legend->len)
        screen_paragraph(page->screen, COLOUR_DIM, 2, "(%s)", legend->str);
}

/* What it means that the recording has no snapshot at an instruction. */
static const char *absence_text(const struct reader *reader)
{
    if (reader->head.excerpt)
        return "not in this excerpt";
    return reader->head.stride > 1 ? "never sampled" : "never run";
}

static void render_code_heading(struct screen *screen, const struct disassembly *code)
{
    const struct place *place = &code->place;
    const GArray *sources = sources_at(place->module, code->focus + code->bias);
    const char *line = source_text(source_at(sources, 0));
    if (code->name)
        screen_paragraph(screen, COLOUR_BOLD, 0, "Code of %s, at 0x%" PRIx64 " in %s%s%s",
                         name_within(place_function_name(*place), code->name, MAX_FUNCTION_WIDTH),
                         code->start, place_module_name(*place), line ? ", " : "",
                         line ? line : "");
    else
        screen_paragraph(screen, COLOUR_BOLD, 0, "Code with no symbol, in %s",
                         place->module ? place_module_name(*place) : "no file");
    for (const struct source *call = source_at(sources, 0); call->name; call++)
        screen_paragraph(screen, COLOUR_NONE, 2, "in %s, inlined%s%s",
                         name_within(call->symbol, call->name, SCREEN_WIDTH / 2),
                         call[1].path ? " at " : "", call[1].path ? source_text(&call[1]) : "");
}

void render_disassembly(struct screen *screen, const struct disassembly *code,
                        struct mark_words words, bool whole)
{
    size_t focus = disassembly_line(code, code->focus) - disassembly_at(code, 0);
    g_autofree bool *shown = choose_lines(code, focus, whole);
    struct page page = {screen, code, words, shown, .focus = focus};
    arrows_init(&page.arrows, code, shown, g_get_charset(NULL));
    measure(&page);
    render_code_heading(screen, code);
    render_heading(&page);
    for (size_t i = 0; i < code->lines->len;) {
        if (shown[i])
            render_line(&page, i++);
        else
            i = render_gap(&page, i);
    }
    render_legend(&page);
    g_array_unref(page.arrows.all);
}

void render_lack_of_text(struct screen *screen, const struct arch *arch, const char *objdump,
                         const GError *failure)
{
    if (failure)
        screen_paragraph(screen, COLOUR_YELLOW, 2, "These are raw words: %s.", failure->message);
    if (!objdump) {
        screen_paragraph(screen, COLOUR_YELLOW, 2,
                         "These are raw words, since there is no objdump for %s. Put a "
                         "TRIPLET-objdump on PATH, or run:",
                         arch->name);
        screen_print(screen, COLOUR_NONE, "    %s setup --arch %s\n", own_command(), arch->name);
    }
}

void render_code(struct screen *screen, const struct explanation *explanation, bool whole)
{
    const struct reader *reader = explanation->request.position->reader;
    const struct attempt *attempt = explanation->attempt;
    bool of_rows = attempt && attempt->column->origin == ORIGIN_JUDGE;
    struct mark_words words = {of_rows ? "row" : "walk", of_rows ? "right" : "exact",
                               attempt ? absence_text(reader) : NULL};
    if (!explanation->code)
        return screen_paragraph(screen, COLOUR_BOLD, 0, "The snapshot holds no code at 0x%" PRIx64,
                                explanation->pc);
    render_disassembly(screen, explanation->code, words, whole);
    render_lack_of_text(screen, reader->arch, explanation->request.objdump,
                        explanation->objdump_error);
}
