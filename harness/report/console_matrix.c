#include "harness/report/console.h"

#include "harness/report/summary.h"
#include "harness/support/terminal.h"

#define MAX_DRIFTED 10

static void print_changed(const struct cell *cell)
{
    g_autofree char *status = g_ascii_strup(status_names[cell->status], -1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    print_coloured(cell->status == CELL_DRIFT ? COLOUR_YELLOW : COLOUR_RED, "%s", status);
    print_line(COLOUR_NONE, " %s", cell_title(cell));
    add_reason_and_changes(lines, cell, 0);
    FOR_EACH (const char, line, lines)
        print_line(COLOUR_NONE, "  %s", line);
    if (cell->reproduce)
        print_line(COLOUR_NONE, "  reproduce: %s", cell->reproduce);
    if (cell->inspect)
        print_line(COLOUR_NONE, "  inspect:   %s", cell->inspect);
}

static void print_totals(const GPtrArray *cells)
{
    struct totals totals = cells_total(cells);
    const char *reasons = describe_unjudged(cells);
    if (totals.allowed)
        print_line(COLOUR_GREEN, "%s", describe_allowed(&totals));
    if (totals.old_baseline)
        print_line(COLOUR_YELLOW, "%s", describe_old_baselines(&totals));
    printf("%" PRIu64 " cell%s:", totals.cells, totals.cells == 1 ? "" : "s");
    for (int i = 0; i < CELL_STATUS_COUNT; i++)
        if (i != CELL_DRIFT || totals.statuses[i])
            printf("%s %" PRIu64 " %s", i ? "," : "", totals.statuses[i], status_names[i]);
    printf("\n%" PRIu64 " walks judged, and %" PRIu64 " unjudged%s%s", totals.scores.snapshots,
           totals.scores.unjudged, reasons[0] ? ": " : "", reasons);
    if (totals.scores.flawed)
        printf("; %" PRIu64 " exact ones have a flaw", totals.scores.flawed);
    if (totals.scores.repaired)
        printf("; %" PRIu64 " are exact by repairing wrong CFI", totals.scores.repaired);
    if (totals.strided)
        printf("; %" PRIu64 " cells use a stride", totals.strided);
    printf("\n");
}

/* A column that an architecture lacks altogether is only a dash in the headline. */
static void print_absent_columns(const GPtrArray *cells)
{
    g_autoptr(groups) arches = CELLS_BY(arch, cells), notes = groups_new();
    FOR_EACH (const struct group, arch, arches->all) {
        const struct cell *judged = NULL;
        FOR_EACH (const struct cell, cell, arch->items)
            judged = cell_is_judged(cell) ? cell : judged;
        FOR_EACH (const struct cell, cell, judged ? arch->items : NULL)
            if (cell->status == CELL_SKIP && cell->test_case == judged->test_case &&
                cell->profile == judged->profile)
                groups_add(notes, intern_printf("%s is skipped: %s", cell->unwinder, cell->reason),
                           cell);
    }
    FOR_EACH (const struct group, note, notes->all)
        print_line(COLOUR_YELLOW, "%s", note->name);
}

void print_matrix(const struct results *results)
{
    unsigned drifted = 0;
    FOR_EACH (const struct cell, cell, results->cells)
        if (cell->status == CELL_DRIFT && drifted++ < MAX_DRIFTED)
            print_changed(cell);
    if (drifted > MAX_DRIFTED)
        print_line(COLOUR_YELLOW, "--json lists the drift of %u more cells.",
                   drifted - MAX_DRIFTED);
    FOR_EACH (const struct cell, cell, results->cells)
        if (cell_is_unexpected(cell))
            print_changed(cell);
    print_tools(results);
    print_absent_columns(results->cells);
    print_totals(results->cells);
    printf("\n");
    print_headline(results);
    printf("\n");
    print_next_steps(results->cells);
}
