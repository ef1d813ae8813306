/* Markdown that keeps users' text as text. */
#pragma once

#include <glib.h>

char *markdown_text(const char *text);

/* The first `left` columns are aligned left, and the rest right. The first row is the heading. */
struct table *table_new(unsigned columns, unsigned left);
/* Adds the next cell, as plain text. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for text that it then frees. */
void table_take(struct table *table, char *text);
/* Appends it, with a blank line after, and frees it. */
void table_finish(struct table *table, GString *out);
