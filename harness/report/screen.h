/* Text laid out for a terminal of 80 columns. It is kept in memory, for any thread to make. */
#pragma once

#include "harness/support/terminal.h"

#define SCREEN_WIDTH 80
#define MAX_FUNCTION_WIDTH (2 * SCREEN_WIDTH) /* of a function in a sentence or a list */

struct screen {
    GString *text;
    bool coloured; /* it takes escape sequences */
};

void screen_print(struct screen *screen, enum colour colour, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void screen_newline(struct screen *screen);
/* The text, and then spaces up to the width. */
void screen_padded(struct screen *screen, enum colour colour, const char *text, int width);
/* Fills lines that start at the indent. Users' text may be among the words. */
void screen_paragraph(struct screen *screen, enum colour colour, int indent, const char *format,
                      ...) G_GNUC_PRINTF(4, 5);

/* In columns of a terminal. */
int text_width(const char *text);
/* The text if it fits, or else an interned one with "..." for its middle. */
const char *shortened(const char *text, int width);
/* A function's name, printable and interned. One that is too long first loses its parameters. */
const char *name_within(const char *symbol, const char *name, int width);
