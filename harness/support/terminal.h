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
/* A line on standard error, after the program's name. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Work that can be counted, as in "judging: 3 of 9 snapshots, about 0:00:20 left". */
struct progress {
    const char *doing, *things;
    uint64_t total; /* or 0, if it isn't known */
    int64_t start;
};

struct progress progress_start(const char *doing, uint64_t total, const char *things);
void progress_show_done(const struct progress *progress, uint64_t done);

/* Text from a user's file, with each control character replaced, so that it stays on its line. */
char *printable(const char *text);
