#include "harness/suite/headline.h"

#include "harness/results/audited.h"
#include "harness/suite/cell_facts.h"
#include "harness/worker/columns.h"

bool cell_counts(const struct cell *cell)
{
    return !cell_walks_frame_pointers(cell) || !cell_lacks_frame_pointers(cell);
}

bool cell_is_blamable(const struct cell *cell)
{
    const struct column *column = builtin_column(cell->unwinder);
    return !cell->compared &&
           (column ? column->origin != ORIGIN_JUDGE : !g_str_equal(cell->unwinder, AUDIT_COLUMN));
}

bool is_own_fault(enum blame blame)
{
    return blame == BLAME_UNWINDER || blame == BLAME_PERF;
}

uint64_t cell_own_faults(const struct cell *cell)
{
    uint64_t snapshots = 0;
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches)
        snapshots += is_own_fault(mismatch->key.blame) ? mismatch->snapshots : 0;
    return snapshots;
}

struct standing standing_of(const GPtrArray *cells)
{
    struct standing standing = {0};
    FOR_EACH (const struct cell, cell, cells) {
        standing.unexpected += cell_is_unexpected(cell);
        if (!cell->scores.snapshots)
            continue;
        if (!cell_counts(cell)) {
            standing.left_out++;
            continue;
        }
        standing.judged++;
        scores_add(&standing.scores, &cell->scores);
        if (cell_is_blamable(cell)) {
            standing.blamable += cell->scores.snapshots;
            standing.own += cell_own_faults(cell);
        }
    }
    return standing;
}

struct headline headline_of(const GPtrArray *cells)
{
    struct headline headline = {cells_by_column(cells), CELLS_BY(arch, cells), NULL};
    struct standing *next = headline.standings =
        g_new(struct standing, (size_t)headline.unwinders->all->len * headline.arches->all->len);
    FOR_EACH (const struct group, unwinder, headline.unwinders->all) {
        g_autoptr(groups) own = CELLS_BY(arch, unwinder->items);
        FOR_EACH (const struct group, arch, headline.arches->all)
            *next++ = standing_of(group_items(own, arch->name));
    }
    return headline;
}

void headline_clear(struct headline *headline)
{
    groups_free(headline->unwinders);
    groups_free(headline->arches);
    g_free(headline->standings);
}
