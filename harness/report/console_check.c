/* What `check` says of a recording as a whole, after its cells. */
#include "harness/report/console.h"

#include "harness/support/terminal.h"
#include "harness/worker/perf_script.h"

static void print_stack_needs(const char *arch, const struct stack_needs *needs)
{
    g_autofree char *share = percentage(needs->whole, needs->snapshots);
    print_coloured(COLOUR_BOLD, "%s stack needed: ", arch);
    printf("%" PRIu64 " bytes for 50%% of walks, %" PRIu64 " for 90%%, %" PRIu64
           " for 99%%, %" PRIu64 " at most\n",
           needs->median, needs->p90, needs->p99, needs->most);
    if (needs->on_other_stacks)
        printf("  That leaves out %" PRIu64
               " that go on to another stack, which perf doesn't copy\n",
               needs->on_other_stacks);
    printf("  perf record --call-graph dwarf,%" PRIu64 " keeps %s of walks whole",
           needs->dwarf_size, share);
    if (needs->whole * 100 < needs->snapshots * ADVISED_PERCENT)
        printf(", and no size that perf takes keeps %d%%", ADVISED_PERCENT);
    printf("\n");
    if (needs->p99_frames > PERF_MAX_STACK)
        printf("  perf report and perf script then need --max-stack %" PRIu64 "\n",
               needs->p99_frames);
}

void print_check_notes(const struct results *results)
{
    g_autoptr(groups) arches = CELLS_BY(arch, results->cells);
    FOR_EACH (const struct group, arch, arches->all) {
        const struct cell *first = arch->items->pdata[0];
        if (first->stack_needs)
            print_stack_needs(arch->name, first->stack_needs);
    }
    bool reused = false;
    FOR_EACH (const struct cell, cell, results->cells)
        reused |= cell->reused;
    if (reused)
        print_line(COLOUR_DIM, REUSE_WARNING);
}
