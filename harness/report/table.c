#include "harness/report/table.h"

#include "harness/support/terminal.h"

char *markdown_text(const char *text)
{
    g_autofree char *clean = printable(text);
    GString *out = g_string_new(NULL);
    for (const char *next = clean; *next; next++) {
        bool starts_link = g_str_has_prefix(next, "://") ||
                           (next - clean >= 3 && g_str_has_prefix(next - 3, "www."));
        if (starts_link || strchr("\\`*_[]<>|~&#!$@", *next))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *next);
    }
    return g_string_free(out, false);
}

struct table *table_headed(unsigned left, ...)
{
    struct table *table = NEW(struct table, 0, left, g_ptr_array_new_with_free_func(g_free));
    va_list headings;
    va_start(headings, left);
    for (const char *heading; (heading = va_arg(headings, const char *)); table->columns++)
        table_take(table, g_strdup(heading));
    va_end(headings);
    return table;
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void table_take(struct table *table, char *text)
{
    g_ptr_array_add(table->cells, text);
}

void table_add(struct table *table, const char *format, ...)
{
    table_take(table, FORMATTED(format));
}

static void append_rule(GString *out, const struct table *table, const int *widths)
{
    for (unsigned i = 0; i < table->columns; i++) {
        g_autofree char *dashes = g_strnfill(widths[i] + 1, '-');
        g_string_append_printf(out, "|%s%c", dashes, i < table->left ? '-' : ':');
    }
    g_string_append(out, "|\n");
}

void table_finish(struct table *table, GString *out)
{
    char **cells = (char **)table->cells->pdata;
    g_autofree int *widths = g_new0(int, table->columns);
    for (unsigned i = 0; i < table->cells->len; i++) {
        g_autofree char *plain = cells[i];
        cells[i] = markdown_text(plain);
        widths[i % table->columns] =
            MAX(widths[i % table->columns], (int)g_utf8_strlen(cells[i], -1));
    }
    for (unsigned i = 0; i < table->cells->len; i++) {
        unsigned column = i % table->columns;
        int padding = widths[column] - (int)g_utf8_strlen(cells[i], -1);
        int before = column < table->left ? 0 : padding;
        g_string_append_printf(out, "| %*s%s%*s ", before, "", cells[i], padding - before, "");
        if (column + 1 == table->columns)
            g_string_append(out, "|\n");
        if (i + 1 == table->columns)
            append_rule(out, table, widths);
    }
    g_string_append_c(out, '\n');
    table_free(table);
}
