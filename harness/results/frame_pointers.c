#include "harness/results/frame_pointers.h"

#include "harness/results/benchmark.h"

#define PERF_STACK_BYTES 8192

static const char *const compared[] = {"fp", "fp+", "libdw", "libunwind", NULL};
/* The first that was run is what the cost is measured against. */
static const char *const without_pointers[] = {"no-fp", "O2", NULL};

static const struct cell *cell_of(const struct group *test_case, const char *unwinder)
{
    FOR_EACH (const struct cell, cell, test_case->items)
        if (g_str_equal(cell->unwinder, unwinder))
            return cell;
    return NULL;
}

/* Merged runs can differ in their cases, and only those that all the unwinders had are fair. */
static bool is_common(const struct group *test_case, const struct groups *unwinders)
{
    for (const char *const *unwinder = compared; *unwinder; unwinder++)
        if (group_items(unwinders, *unwinder) && !cell_of(test_case, *unwinder))
            return false;
    return true;
}

static void count_walks(struct compared_walks *walks, const struct cell *cell)
{
    static const int outcome_of[KIND_COUNT] = {
        [KIND_MISSING_FRAME] = 1, [KIND_EXTRA_FRAME] = 2, [KIND_TRUNCATED] = 3};
    walks->snapshots += cell->scores.snapshots;
    walks->outcomes[0] += cell->scores.exact;
    walks->outcomes[WALK_OUTCOMES - 1] += cell->scores.snapshots - cell->scores.exact;
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
        if (outcome_of[mismatch->key.kind]) {
            walks->outcomes[outcome_of[mismatch->key.kind]] += mismatch->snapshots;
            walks->outcomes[WALK_OUTCOMES - 1] -= mismatch->snapshots;
        }
    }
}

static void measure_stack(struct pointer_cost *cost, const struct groups *cases)
{
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(double));
    FOR_EACH (const struct group, test_case, cases->all) {
        const struct cell *cell = cell_of(test_case, "libdw");
        if (!cell || !cell->has_scores || !cell->scores.exact || cell->stack_size)
            continue;
        g_array_append_vals(means, &(double){(double)cell->mean_stack_bytes}, 1);
        cost->stack_most = MAX(cost->stack_most, cell->most_stack_bytes);
        cost->stack_fitting += cell->most_stack_bytes <= PERF_STACK_BYTES;
    }
    if ((cost->stack_cases = means->len))
        cost->stack_median = (uint64_t)median((double *)means->data, means->len);
}

static double instructions_executed(const struct cell *cell)
{
    return (double)(cell->scores.snapshots + cell->scores.unjudged) * (double)MAX(cell->stride, 1);
}

static double code_size(const struct cell *cell)
{
    return (double)cell->code_bytes;
}

/* What is measured is the same in all the cells of a case, so the first of them serves. */
static struct growth growth_of(const struct groups *with, const struct groups *without,
                               double measure(const struct cell *cell))
{
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(double));
    double sum_with = 0, sum_without = 0;
    FOR_EACH (const struct group, test_case, with->all) {
        const GPtrArray *others = group_items(without, test_case->name);
        double more = measure(test_case->items->pdata[0]),
               less = others ? measure(others->pdata[0]) : 0;
        if (more == 0 || less == 0)
            continue;
        g_array_append_vals(ratios, &(double){more / less}, 1);
        sum_with += more;
        sum_without += less;
    }
    if (!ratios->len)
        return (struct growth){0};
    return (struct growth){ratios->len, 100 * (sum_with / sum_without - 1),
                           100 * (median((double *)ratios->data, ratios->len) - 1)};
}

static void compare_arch(struct pointer_comparison *comparison, const struct group *arch)
{
    g_autoptr(groups) profiles = CELLS_BY(profile, arch->items), fair = groups_new();
    const GPtrArray *cells = group_items(profiles, FRAME_POINTER_PROFILE);
    g_autoptr(groups) with = CELLS_BY(test_case, cells), unwinders = CELLS_BY(unwinder, cells);
    FOR_EACH (const struct group, test_case, with->all)
        FOR_EACH (const struct cell, cell,
                  is_common(test_case, unwinders) ? test_case->items : NULL)
            groups_add(fair, cell->unwinder, cell);
    if (!group_items(fair, "fp") && !group_items(fair, "fp+"))
        return;
    for (const char *const *unwinder = compared; *unwinder; unwinder++) {
        struct compared_walks walks = {arch->name, .unwinder = *unwinder};
        FOR_EACH (const struct cell, cell, group_items(fair, *unwinder))
            count_walks(&walks, cell);
        if (group_items(fair, *unwinder))
            list_add(&comparison->walks, g_memdup2(&walks, sizeof(walks)));
    }
    const char *const *against = without_pointers;
    while (*against && !group_items(profiles, *against))
        against++;
    g_autoptr(groups) without =
        CELLS_BY(test_case, *against ? group_items(profiles, *against) : NULL);
    measure_stack(LIST_ADD(&comparison->costs, struct pointer_cost, arch->name, *against,
                           growth_of(with, without, instructions_executed),
                           .code = growth_of(with, without, code_size)),
                  with);
}

struct pointer_comparison compare_frame_pointers(const GPtrArray *cells)
{
    struct pointer_comparison comparison = {g_ptr_array_new_with_free_func(g_free),
                                            g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(groups) arches = groups_new();
    FOR_EACH (const struct cell, cell, cells)
        if (cell_is_judged(cell))
            groups_add(arches, cell->arch, cell);
    FOR_EACH (const struct group, arch, arches->all)
        compare_arch(&comparison, arch);
    return comparison;
}

void pointer_comparison_clear(struct pointer_comparison *comparison)
{
    g_ptr_array_unref(comparison->walks);
    g_ptr_array_unref(comparison->costs);
}
