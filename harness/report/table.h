/* Tables of plain text, which each format lays out, and Markdown that keeps users' text as text. */
#pragma once

#include "harness/support/list.h"

/* The first `left` columns are aligned left, and the rest right. The first row is the heading. */
struct table {
    unsigned columns, left;
    GPtrArray *cells;
};

struct table *table_headed(unsigned left, ...) G_GNUC_NULL_TERMINATED;
void table_free(struct table *table);
AUTO_FREED(table, table_free)

/* Adds the next cell. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for text that it then frees. */
void table_take(struct table *table, char *text);

static inline unsigned table_rows(const struct table *table)
{
    return table->cells->len / table->columns;
}

static inline const char *table_text(const struct table *table, unsigned row, unsigned column)
{
    return table->cells->pdata[row * table->columns + column];
}

char *markdown_text(const char *text);
/* Appends it as Markdown, with a blank line after, and frees it. */
void table_finish(struct table *table, GString *out);
