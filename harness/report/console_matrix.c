#include "harness/report/console.h"

#include "harness/report/loading.h"
#include "harness/results/summary.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

#define ARCH_WIDTH 11
#define MIN_COLUMN_WIDTH 7
#define MAX_CHANGES_SHOWN 8

/* Sums of the cells that share a row and an unwinder. JSON objects keep their order. */
struct grid {
    json_t *rows, *columns;
    int label_width;
};

static int width_of(const char *text)
{
    return (int)g_utf8_strlen(text, -1);
}

static void add_cell(struct grid *grid, const json_t *results, const json_t *cell)
{
    g_autofree char *arch = marked_arch(results, text_of(cell, "arch"));
    g_autofree char *raw =
        g_strdup_printf("%s%*s %s%s", arch, MAX(ARCH_WIDTH - width_of(arch), 0), "",
                        text_of(cell, "profile"), cell_is_replayed(cell) ? " (replayed)" : "");
    g_autofree char *label = printable(raw);
    add_cell_to_sums(member_of(member_of(grid->rows, label), text_of(cell, "unwinder")), cell);
    grid->label_width = MAX(grid->label_width, width_of(label));
}

static int column_width(const char *name)
{
    return MAX((int)strlen(name), MIN_COLUMN_WIDTH) + 1;
}

static void print_row(const struct grid *grid, const json_t *row, const char *part,
                      const char *whole)
{
    const char *column;
    const json_t *unused;
    json_object_foreach (grid->columns, column, unused) {
        const json_t *sums = json_object_get(row, column);
        uint64_t exact = number_of(sums, part), all = number_of(sums, whole);
        bool unexpected = number_of(sums, "unexpected");
        g_autofree char *share = percentage(exact, all);
        g_autofree char *text = g_strconcat(unexpected ? "!" : "", share, NULL);
        enum colour colour = all && exact == all ? COLOUR_GREEN : COLOUR_NONE;
        print_coloured(unexpected ? COLOUR_RED : colour, "%*s", column_width(column), text);
    }
    printf("\n");
}

static void print_grid(const struct grid *grid, const char *title, const char *part,
                       const char *whole)
{
    const char *name;
    const json_t *value;
    print_coloured(COLOUR_BOLD, "%s\n%*s", title, grid->label_width, "");
    json_object_foreach (grid->columns, name, value) {
        g_autofree char *safe = printable(name);
        print_coloured(COLOUR_BOLD, "%*s", column_width(name), safe);
    }
    printf("\n");
    json_object_foreach (grid->rows, name, value) {
        printf("%s%*s", name, grid->label_width - width_of(name), "");
        print_row(grid, value, part, whole);
    }
    printf("\n");
}

static void print_line(const char *indent, const char *text)
{
    g_autofree char *safe = printable(text);
    printf("%s%s\n", indent, safe);
}

static void print_unexpected(const json_t *cell)
{
    g_autofree char *status = g_ascii_strup(text_of(cell, "status"), -1);
    g_autofree char *name = cell_title(cell);
    g_auto(GStrv) reason = g_strsplit(text_of(cell, "reason"), "\n", -1);
    const json_t *changes = json_object_get(cell, "changes"), *change;
    size_t i;
    print_coloured(COLOUR_RED, "%s", status);
    print_line(" ", name);
    for (char **line = reason; *line; line++)
        print_line("  ", *line);
    json_array_foreach (changes, i, change) {
        if (i == MAX_CHANGES_SHOWN) {
            printf("  and %zu more\n", json_array_size(changes) - i);
            break;
        }
        g_autofree char *line = describe_change(change);
        print_line("  ", line);
    }
    if (json_object_get(cell, "reproduce"))
        print_line("  reproduce: ", text_of(cell, "reproduce"));
    if (json_object_get(cell, "inspect"))
        print_line("  inspect:   ", text_of(cell, "inspect"));
}

static void print_totals(const json_t *cells)
{
    static const char *const statuses[] = {"pass", "xfail", "skip", "fail", "xpass", "error"};
    json_auto_t *sums = json_object();
    const json_t *cell;
    size_t i;
    json_array_foreach (cells, i, cell) {
        add_cell_to_sums(sums, cell);
        add_count(sums, "strided", number_of(cell, "stride") > 1);
    }
    printf("%zu cells:", json_array_size(cells));
    for (i = 0; i < G_N_ELEMENTS(statuses); i++)
        printf("%s %" PRIu64 " %s", i ? "," : "", number_of(sums, statuses[i]), statuses[i]);
    printf("\n%" PRIu64 " walks judged, and %" PRIu64 " unjudged in switches of context",
           number_of(sums, "snapshots"), number_of(sums, "unjudged"));
    if (number_of(sums, "strided"))
        printf("; %" PRIu64 " cells use a stride", number_of(sums, "strided"));
    printf("\n");
}

static void print_ports(const json_t *results)
{
    json_auto_t *notes = summarise_ports(results);
    const json_t *note;
    size_t i;
    json_array_foreach (notes, i, note)
        print_line("", json_string_value(note));
}

void print_matrix(const json_t *results)
{
    json_auto_t *rows = json_object(), *columns = summarise_columns(results);
    struct grid grid = {rows, columns, 0};
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        add_cell(&grid, results, cell);
    print_grid(&grid, "Exact, as a share of snapshots", "exact", "snapshots");
    print_grid(&grid, "Exact, as a share of distinct instructions", "exact_instructions",
               "instructions");
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            print_unexpected(cell);
    print_tools(results);
    print_ports(results);
    print_totals(results_cells(results));
}
