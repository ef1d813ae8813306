/* The small phrases and the layout that the parts of an explanation share. */
#pragma once

#include "harness/support/terminal.h"
#include "unwind/cfi.h"
#include "unwind/snapshot.h"

#define SCREEN_WIDTH 80

/* "sp", "sp + 16" or "CFA - 8". */
char *offset_text(const char *base, int64_t offset);
/* "sp + 16 + 8 * vg", with a load written as "[sp + 8]". */
char *expression_text(const struct arch *arch, const struct rule *rule);
/* The rule of one register: "saved at CFA - 8", "still in ra" and the like. */
char *rule_text(const struct arch *arch, const struct cfi_row *row, int index);
/* "file.c:12", or NULL. */
char *source_line(const struct module *module, uint64_t address);

/* In columns of a terminal. */
int text_width(const char *text);
/* A copy that fits, with "..." for its middle if need be. */
char *shortened(const char *text, int width);
void print_padded(enum colour colour, const char *text, int width);
/* Fills lines that start at the indent. Users' text may be among the words. */
void print_paragraph(enum colour colour, int indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
