/* The figures that lead every report: how each unwinder stands on each architecture. */
#pragma once

#include "harness/results/cell.h"

/* Sums over the cells that count: see cell_counts(). */
struct standing {
    struct scores scores;
    uint64_t blamable;   /* the snapshots at which a wrong walk could be the unwinder's fault */
    uint64_t own;        /* those at which it is */
    uint64_t judged;     /* cells */
    uint64_t left_out;   /* judged cells that don't count */
    uint64_t unexpected; /* cells, whether they count or not */
};

struct headline {
    struct groups *unwinders, *arches; /* of cells */
    struct standing *standings;
};

/* False for a walk of frame pointers in a build that has none, which says nothing of the walk. */
bool cell_counts(const struct cell *cell);
/* False where there is no truth, and for the column that runs no unwinder. */
bool cell_is_blamable(const struct cell *cell);
/* perf and its library make one unwinder, so both blames are its own. */
bool is_own_fault(enum blame blame);
/* The snapshots whose walks are wrong by the unwinder's own fault. */
uint64_t cell_own_faults(const struct cell *cell);
struct standing standing_of(const GPtrArray *cells);

/* It borrows the cells. */
struct headline headline_of(const GPtrArray *cells);
void headline_clear(struct headline *headline);
AUTO_CLEARED(headline, headline_clear)

/* By their indexes among the headline's groups. */
static inline const struct standing *standing_at(const struct headline *headline, unsigned unwinder,
                                                 unsigned arch)
{
    return &headline->standings[unwinder * headline->arches->all->len + arch];
}
