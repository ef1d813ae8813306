/* Colour and the progress line, which appear only on a terminal. */
#pragma once

#include "harness/support/list.h"

#include <stdio.h>

enum colour {
    COLOUR_NONE = 0,
    COLOUR_BOLD = 1,
    COLOUR_DIM = 2,
    COLOUR_RED = 31,
    COLOUR_GREEN = 32,
    COLOUR_YELLOW = 33,
};

/* It takes a colour and a text. */
#define COLOURED_FORMAT "\033[%dm%s\033[0m"

/* These are about standard output. */
bool colour_is_wanted(void);
void print_coloured(enum colour colour, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a whole line, which may hold users' text: it is made printable(). */
void print_line(enum colour colour, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Replaces the progress line. Any thread may call these. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);
/* Shows how many snapshots are done, and the time left by g_get_monotonic_time() at the start. */
void progress_show_left(const char *doing, uint64_t done, uint64_t total, int64_t start);
/* A line on standard error, after the program's name. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Text from a user's file, with each control character replaced, so that it stays on its line. */
char *printable(const char *text);
