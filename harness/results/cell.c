#include "harness/results/cell.h"

#include <inttypes.h>

const char *const status_names[] = {"pass", "xfail", "skip", "fail", "xpass", "error", NULL};
const char *const source_names[] = {"live", "replay", NULL};
const char *const kind_names[] = {"truncated", "missing-frame", "extra-frame", "wrong-frame",
                                  "crash",     "hang",          NULL};

const char *cell_title(const struct cell *cell)
{
    return intern_printf("%s/%s/%s/%s", cell->arch, cell->test_case, cell->profile, cell->unwinder);
}

char *cell_headline(const struct cell *cell)
{
    const char *reason = cell->reason ? cell->reason : "";
    if (!cell_is_judged(cell))
        return g_strndup(reason, strcspn(reason, "\n"));
    g_autofree char *share = percentage(cell->scores.exact, cell->scores.snapshots);
    return g_strdup_printf("%s exact (%" PRIu64 " of %" PRIu64 " snapshots)%s", share,
                           cell->scores.exact, cell->scores.snapshots,
                           cell->source == SOURCE_REPLAY ? ", replayed" : "");
}

uint64_t cell_instructions_of(const struct cell *cell, enum cause cause)
{
    const struct named_count *counted = list_find(cell->instructions_by_cause, cause_names[cause]);
    return counted ? counted->count : 0;
}

void scores_add(struct scores *sum, const struct scores *more)
{
    sum->snapshots += more->snapshots;
    sum->exact += more->exact;
    sum->unjudged += more->unjudged;
    sum->instructions += more->instructions;
    sum->exact_instructions += more->exact_instructions;
    sum->frames += more->frames;
    sum->right_sp += more->right_sp;
    sum->right_registers += more->right_registers;
    for (int i = 0; i < ENDING_COUNT; i++)
        sum->endings[i] += more->endings[i];
}

struct totals cells_total(const GPtrArray *cells)
{
    struct totals totals = {.cells = list_length(cells)};
    FOR_EACH (const struct cell, cell, cells) {
        totals.statuses[cell->status]++;
        totals.unexpected += cell_is_unexpected(cell);
        totals.replayed += cell->source == SOURCE_REPLAY && cell->status != CELL_SKIP;
        totals.strided += cell->stride > 1;
        totals.cut += cell->stack_size > 0;
        scores_add(&totals.scores, &cell->scores);
    }
    return totals;
}

char *percentage(uint64_t part, uint64_t whole)
{
    if (whole == 0 || part == whole)
        return g_strdup(whole ? "100%" : "-");
    unsigned hundredths = MIN((unsigned)((long double)part * 10000 / whole), 9999);
    return g_strdup_printf("%u.%02u%%", hundredths / 100, hundredths % 100);
}
