#include "harness/report/console.h"

#include "harness/report/screen.h"
#include "harness/report/summary.h"
#include "harness/results/naming.h"
#include "harness/support/terminal.h"
#include "harness/worker/columns.h"

#define MAX_MISMATCHES_SHOWN 12
#define MAX_ELSEWHERE_SHOWN 4
#define LINE_WIDTH 80

static void print_mismatch(const struct mismatch *mismatch)
{
    const struct mismatch_key *key = &mismatch->key;
    print_line(COLOUR_NONE, "  %9" PRIu64 "  %s (%s): %s, from snapshot %" PRIu64,
               mismatch->snapshots, name_within(key->function, key->name, MAX_FUNCTION_WIDTH),
               key->module, kind_names[key->kind], mismatch->first);
    if (key->cause != CAUSE_DISAGREEMENT)
        printf("%13sblame: %s, cause: %s\n", "", blame_names[key->blame], cause_names[key->cause]);
}

static void print_share(const struct cell *cell, const char *what)
{
    const struct scores *scores = &cell->scores;
    g_autofree char *share = percentage(scores->exact, scores->snapshots);
    enum colour colour = cell_is_unexpected(cell) ? COLOUR_RED : COLOUR_YELLOW;
    print_coloured(scores->exact == scores->snapshots && !cell->losses ? COLOUR_GREEN : colour,
                   "%s %s", share, what);
    printf(" (%" PRIu64 " of %" PRIu64 " snapshots", scores->exact, scores->snapshots);
}

static void print_agreement(const struct cell *cell)
{
    const struct column *column = builtin_column(cell->unwinder);
    print_share(cell, "agree");
    printf(")");
    if (cell->scores.unjudged)
        printf(", %" PRIu64 " not compared", cell->scores.unjudged);
    printf("\n");
    if (cell->recorded_chains && column && !column_reads_cfi(column) && !column->assisted)
        printf("  %" PRIu64 " of %" PRIu64 " are the chain that the kernel recorded\n",
               cell->as_recorded, cell->recorded_chains);
}

static void print_lack_of_truth(const struct cell *cell)
{
    printf("There is no truth: each unwinder is compared with the chain that prevails\n"
           "among libdw, libunwind and the assist layer, and all of them may be wrong.\n");
    FOR_EACH (const struct named_count, binary, cell->missing)
        print_line(COLOUR_YELLOW, "%" PRIu64 " chains are compared only up to %s: it is missing",
                   binary->count, binary->name);
}

static void print_counts(const struct cell *cell)
{
    print_share(cell, "exact");
    printf(", %" PRIu64 " of %" PRIu64 " instructions)", cell->scores.exact_instructions,
           cell->scores.instructions);
    if (cell->scores.repaired)
        printf(", %" PRIu64 " by repairing wrong CFI", cell->scores.repaired);
    if (cell->scores.flawed)
        printf(", %" PRIu64 " flawed", cell->scores.flawed);
    if (cell->scores.unjudged)
        printf(", %" PRIu64 " unjudged", cell->scores.unjudged);
    if (cell->stride)
        printf(", one instruction in %" PRIu64, cell->stride);
    printf("%s\n", cell->source == SOURCE_REPLAY ? ", replayed" : "");
}

/* These concern the recording, so they are the same in all its cells. */
static void print_unjudged(const struct cell *cell)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new(), lines = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)cell);
    print_line(COLOUR_NONE, "%s unjudged: %s", cell->arch, describe_unjudged(alone));
    add_losses(lines, cell, 0);
    FOR_EACH (const char, line, lines)
        print_line(COLOUR_RED, "  %s", line);
    if (cell->losses)
        print_line(COLOUR_NONE, "  Nobody is blamed for those. inspect: %s", cell->inspect);
}

/* perf is shown even where it doesn't set the status, and its low share wants a reason. */
static void print_causes(const struct cell *cell)
{
    g_autoptr(groups) causes = groups_new();
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches)
        groups_add(causes, cause_names[mismatch->key.cause], mismatch);
    FOR_EACH (const struct group, cause, causes->all) {
        uint64_t snapshots = 0;
        FOR_EACH (const struct mismatch, mismatch, cause->items)
            snapshots += mismatch->snapshots;
        if (cause_by_name(cause->name) != CAUSE_DISAGREEMENT)
            print_line(COLOUR_NONE, "  %9" PRIu64 "  %s", snapshots, cause->name);
    }
}

static void print_faults(const struct cell *cell)
{
    g_autoptr(GPtrArray) all = cell_faults(cell), faults = by_function(all);
    for (unsigned i = 0; i < MIN(faults->len, MAX_MISMATCHES_SHOWN); i++)
        print_mismatch(faults->pdata[i]);
    if (faults->len > MAX_MISMATCHES_SHOWN)
        printf("  and %u more culprits, which --json lists\n", faults->len - MAX_MISMATCHES_SHOWN);
    if (cell->inspect && !cell->losses)
        print_line(COLOUR_NONE, "  inspect: %s", cell->inspect);
}

static void print_changes(const struct cell *cell)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    add_reason_and_changes(lines, cell, 0);
    print_line(cell->allowed   ? COLOUR_GREEN
               : cell->changes ? COLOUR_RED
                               : COLOUR_YELLOW,
               "  %s against the baseline:", status_names[cell->status]);
    FOR_EACH (const char, line, lines)
        print_line(COLOUR_NONE, "    %s", line);
    if (cell->inspect)
        print_line(COLOUR_NONE, "  inspect: %s", cell->inspect);
}

static void print_elsewhere(const struct cell *cell)
{
    g_autoptr(GPtrArray) faults = by_function(cell->elsewhere);
    printf("  These don't set the status:\n");
    for (unsigned i = 0; i < MIN(faults->len, MAX_ELSEWHERE_SHOWN); i++) {
        const struct mismatch *fault = faults->pdata[i];
        print_line(COLOUR_DIM, "  %9" PRIu64 "  %s (%s): %s", fault->snapshots,
                   name_within(fault->key.function, fault->key.name, MAX_FUNCTION_WIDTH),
                   fault->key.module, cause_names[fault->key.cause]);
    }
    if (faults->len > MAX_ELSEWHERE_SHOWN)
        printf("  and %u more, which --json lists\n", faults->len - MAX_ELSEWHERE_SHOWN);
}

static void print_scope(const struct cell *cell)
{
    if (cell->elsewhere)
        print_elsewhere(cell);
    FOR_EACH (const struct module_coverage, part, cell->coverage)
        print_line(COLOUR_NONE,
                   "  Ran in %s: %" PRIu64 " of %" PRIu64 " functions, %" PRIu64 " of %" PRIu64
                   " instructions",
                   part->module, part->functions_run, part->functions, part->instructions_run,
                   part->instructions);
}

static void print_cell(const struct cell *cell)
{
    g_autofree char *column = printable(cell->unwinder);
    print_coloured(COLOUR_BOLD, "%s %s: ", cell->arch, column);
    if (cell->scores.snapshots || cell->losses)
        (cell->compared ? print_agreement : print_counts)(cell);
    else
        print_line(COLOUR_NONE, "%s: %s", status_names[cell->status],
                   cell->reason ? cell->reason : "");
    if (cell->changes || cell->drift)
        return print_changes(cell);
    /* What is expected of frame pointers would only bury the rest. */
    const struct column *builtin = builtin_column(cell->unwinder);
    if (cell->status == CELL_XFAIL && builtin && builtin->origin == ORIGIN_PERF)
        print_causes(cell);
    bool pointers = builtin && !column_reads_cfi(builtin);
    if (cell_is_unexpected(cell) ? cell_is_judged(cell) || !pointers
                                 : cell->status == CELL_PASS && !pointers)
        print_faults(cell);
}

void print_cells(const struct results *results)
{
    const struct cell *first = list_length(results->cells) ? results->cells->pdata[0] : NULL;
    if (first && first->compared && !first->scores.snapshots) {
        bool skipped = first->status == CELL_SKIP;
        printf("There is no truth, and nothing was compared%s%s.\n", skipped ? ":\n" : "",
               skipped ? first->reason : "");
        return;
    }
    if (first && first->compared)
        print_lack_of_truth(first);
    FOR_EACH (const struct cell, cell, results->cells) {
        print_cell(cell);
        print_scope(cell);
    }
    g_autoptr(groups) arches = CELLS_BY(arch, results->cells);
    FOR_EACH (const struct group, arch, arches->all)
        if (((const struct cell *)arch->items->pdata[0])->unjudged_by_reason)
            print_unjudged(arch->items->pdata[0]);
    struct totals totals = cells_total(results->cells);
    if (totals.old_baseline)
        print_line(COLOUR_YELLOW, "%s", describe_old_baselines(&totals));
    print_tools(results);
}

void print_tools(const struct results *results)
{
    int column = 0;
    FOR_EACH_VERSION (tool, &results->tools.first) {
        g_autofree char *safe = printable(intern_printf("%s %s", tool->name, tool->version));
        bool wraps = column && column + (int)strlen(safe) + 3 > LINE_WIDTH;
        int printed = printf("%s%s", !column ? "Tools: " : wraps ? ",\n       " : ", ", safe);
        column = wraps ? printed : column + printed;
    }
    if (column)
        printf("\n");
    FOR_EACH (const struct arch_versions, own, results->tools.by_arch) {
        FOR_EACH_VERSION (tool, &own->versions) {
            const char *then = arch_version(results->baseline_tools, own->arch, tool->name);
            if (then)
                print_line(COLOUR_YELLOW, "%s: %s is %s, but the baseline was made with %s",
                           own->arch, tool->name, tool->version, then);
            else if (tool->version != versions_get(&results->tools.first, tool->name))
                print_line(COLOUR_NONE, "%s: %s %s", own->arch, tool->name, tool->version);
        }
    }
    g_autoptr(GPtrArray) drift = summarise_drift(results);
    FOR_EACH (const char, note, drift)
        print_line(COLOUR_YELLOW, "%s", note);
}
