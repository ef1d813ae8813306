#include "harness/report/screen.h"

#include "harness/names/demangle.h"

void screen_print(struct screen *screen, enum colour colour, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    if (colour && screen->coloured)
        g_string_append_printf(screen->text, COLOURED_FORMAT, colour, text);
    else
        g_string_append(screen->text, text);
}

void screen_newline(struct screen *screen)
{
    g_string_append_c(screen->text, '\n');
}

static int character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

const char *shortened(const char *text, int width)
{
    if (text_width(text) <= width)
        return text;
    const char *head = text, *tail = text + strlen(text);
    int room = width - 3;
    for (; room - character_width(head) >= width / 3; head = g_utf8_next_char(head))
        room -= character_width(head);
    while ((room -= character_width(g_utf8_prev_char(tail))) >= 0)
        tail = g_utf8_prev_char(tail);
    return intern_printf("%.*s...%s", (int)(head - text), text, tail);
}

const char *name_within(const char *symbol, const char *name, int width)
{
    bool abridged = text_width(name) > width && demangled(symbol) == name;
    g_autofree char *text = printable(abridged ? demangled_briefly(symbol) : name);
    return intern_text(shortened(text, width));
}

void screen_padded(struct screen *screen, enum colour colour, const char *text, int width)
{
    screen_print(screen, colour, "%s", text);
    screen_print(screen, COLOUR_NONE, "%*s", MAX(width - text_width(text), 0), "");
}

void screen_paragraph(struct screen *screen, enum colour colour, int indent, const char *format,
                      ...)
{
    g_autofree char *raw = FORMATTED(format), *text = printable(raw);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) lines = g_string_new(NULL);
    int column = 0;
    for (char **word = words; *word; word++) {
        int width = text_width(*word);
        if (column && column + 1 + width > SCREEN_WIDTH) {
            g_string_append_c(lines, '\n');
            column = 0;
        }
        if (width) {
            g_string_append_printf(lines, "%*s%s", column ? 1 : indent, "", *word);
            column += (column ? 1 : indent) + width;
        }
    }
    screen_print(screen, colour, "%s", lines->str);
    screen_newline(screen);
}
