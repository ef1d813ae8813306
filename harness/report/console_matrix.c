#include "harness/report/console.h"

#include "harness/report/results.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

#define MIN_COLUMN_WIDTH 7
#define MAX_CHANGES_SHOWN 8

/* Sums of the cells that share a row and an unwinder. JSON objects keep their order. */
struct grid {
    json_t *rows, *columns;
    int label_width;
};

static void add_to(json_t *sums, const char *key, uint64_t amount)
{
    json_object_set_new(sums, key, json_integer((json_int_t)(number_of(sums, key) + amount)));
}

static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static void add_cell(struct grid *grid, const json_t *cell)
{
    static const char *const counts[] = {"snapshots", "exact", "instructions",
                                         "exact_instructions"};
    bool replayed = g_str_equal(text_of(cell, "source"), "replay");
    g_autofree char *raw = g_strdup_printf("%-11s %s%s", text_of(cell, "arch"),
                                           text_of(cell, "profile"), replayed ? " (replayed)" : "");
    g_autofree char *label = printable(raw), *unwinder = printable(text_of(cell, "unwinder"));
    json_t *sums = member(member(grid->rows, label), unwinder);
    member(grid->columns, unwinder);
    grid->label_width = MAX(grid->label_width, (int)strlen(label));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        add_to(sums, counts[i], number_of(cell, counts[i]));
    add_to(sums, "unexpected", cell_is_unexpected(cell));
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
    json_object_foreach (grid->columns, name, value)
        print_coloured(COLOUR_BOLD, "%*s", column_width(name), name);
    printf("\n");
    json_object_foreach (grid->rows, name, value) {
        printf("%-*s", grid->label_width, name);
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
    g_autofree char *name = g_strjoin("/", text_of(cell, "arch"), text_of(cell, "case"),
                                      text_of(cell, "profile"), text_of(cell, "unwinder"), NULL);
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
        g_autofree char *entry = printable(text_of(change, "entry"));
        printf("  %s: %" PRIu64 ", and the baseline has %" PRIu64 "\n", entry,
               number_of(change, "found"), number_of(change, "expected"));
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
        add_to(sums, text_of(cell, "status"), 1);
        add_to(sums, "snapshots", number_of(cell, "snapshots"));
        add_to(sums, "unjudged", number_of(cell, "unjudged"));
        add_to(sums, "strided", number_of(cell, "stride") > 1);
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

void print_matrix(const json_t *results)
{
    json_auto_t *rows = json_object(), *columns = json_object();
    struct grid grid = {rows, columns, 0};
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        add_cell(&grid, cell);
    print_grid(&grid, "Exact, as a share of snapshots", "exact", "snapshots");
    print_grid(&grid, "Exact, as a share of distinct instructions", "exact_instructions",
               "instructions");
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            print_unexpected(cell);
    print_tools(results);
    print_totals(results_cells(results));
}
