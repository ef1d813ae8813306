/* Frame pointers against DWARF: how each walk goes wrong, and what each costs. */
#include "harness/results/summary.h"

#include "harness/bench/timing.h"

#define WITH_POINTERS "fp"
#define PERF_STACK_BYTES 8192

static const char *const compared[] = {"fp", "fp+", "libdw", "libunwind", NULL};
/* The first that was run is what the cost is measured against. */
static const char *const without_pointers[] = {"no-fp", "O2", NULL};

/* By architecture, then profile, then case, then unwinder. */
static json_t *index_cells(const json_t *results)
{
    json_t *index = json_object(), *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        const char *profile = text_of(cell, "profile");
        if (!cell_is_judged(cell) ||
            (!g_str_equal(profile, WITH_POINTERS) && !g_strv_contains(without_pointers, profile)))
            continue;
        json_t *cases = member_of(member_of(index, text_of(cell, "arch")), profile);
        json_object_set(member_of(cases, text_of(cell, "case")), text_of(cell, "unwinder"), cell);
    }
    return index;
}

static bool was_run(json_t *cases, const char *unwinder)
{
    const char *name;
    const json_t *cells;
    json_object_foreach (cases, name, cells)
        if (json_object_get(cells, unwinder))
            return true;
    return false;
}

/* Merged runs can differ in their cases, and only those that all the unwinders had are fair. */
static json_t *common_cases(json_t *cases)
{
    json_t *common = json_copy(cases), *cells;
    const char *name;
    for (const char *const *unwinder = compared; *unwinder; unwinder++)
        if (was_run(cases, *unwinder))
            json_object_foreach (cases, name, cells)
                if (!json_object_get(cells, *unwinder))
                    json_object_del(common, name);
    return common;
}

static json_t *describe_walks(const char *arch, const char *unwinder, json_t *cases)
{
    static const char *const kinds[] = {"missing-frame", "extra-frame", "truncated"};
    json_auto_t *sums = json_object();
    json_int_t all = 0, exact = 0;
    const char *name;
    const json_t *cells, *mismatch;
    size_t i;
    json_object_foreach (cases, name, cells) {
        const json_t *cell = json_object_get(cells, unwinder);
        all += (json_int_t)number_of(cell, "snapshots");
        exact += (json_int_t)number_of(cell, "exact");
        json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch)
            add_count(sums, text_of(mismatch, "kind"), number_of(mismatch, "snapshots"));
    }
    json_t *counts = json_pack("[I]", exact);
    json_int_t rest = all - exact;
    for (i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_array_append_new(counts, json_integer((json_int_t)number_of(sums, kinds[i])));
        rest -= (json_int_t)number_of(sums, kinds[i]);
    }
    json_array_append_new(counts, json_integer(rest));
    return json_pack("{ss ss sI so}", "arch", arch, "unwinder", unwinder, "snapshots", all,
                     "counts", counts);
}

static void describe_stack(json_t *cost, json_t *cases)
{
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(double));
    uint64_t most = 0, fitting = 0;
    const char *name;
    const json_t *cells;
    json_object_foreach (cases, name, cells) {
        const json_t *cell = json_object_get(cells, "libdw");
        const json_t *bytes = json_object_get(cell, "stack_bytes");
        if (!bytes || !number_of(cell, "exact") || number_of(cell, "stack_size"))
            continue;
        g_array_append_vals(means, &(double){(double)number_of(bytes, "mean")}, 1);
        most = MAX(most, number_of(bytes, "most"));
        fitting += number_of(bytes, "most") <= PERF_STACK_BYTES;
    }
    if (!means->len)
        return;
    add_count(cost, "stack_median", (uint64_t)median(means));
    add_count(cost, "stack_most", most);
    json_object_set_new(cost, "stack_fitting",
                        json_sprintf("%u of %u", (unsigned)fitting, means->len));
}

/* What follows is the same in all the cells of a case, so any of them serves. */
static const json_t *any_cell(json_t *cells)
{
    return json_object_iter_value(json_object_iter(cells));
}

static double instructions_executed(const json_t *cell)
{
    return (double)(number_of(cell, "snapshots") + number_of(cell, "unjudged")) *
           (double)MAX(number_of(cell, "stride"), 1);
}

static double code_size(const json_t *cell)
{
    return (double)number_of(cell, "code_bytes");
}

/* Sets the growth in percent, of the sum over the cases and of the median case. */
static void describe_growth(json_t *growth, json_t *with, json_t *without,
                            double measure(const json_t *cell))
{
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(double));
    double sum_with = 0, sum_without = 0;
    const char *name;
    json_t *cells;
    json_object_foreach (with, name, cells) {
        double more = measure(any_cell(cells));
        double less = measure(any_cell(json_object_get(without, name)));
        if (more == 0 || less == 0)
            continue;
        g_array_append_vals(ratios, &(double){more / less}, 1);
        sum_with += more;
        sum_without += less;
    }
    if (!ratios->len)
        return;
    add_count(growth, "cases", ratios->len);
    json_object_set_new(growth, "sum", json_real(100 * (sum_with / sum_without - 1)));
    json_object_set_new(growth, "median", json_real(100 * (median(ratios) - 1)));
}

static json_t *describe_cost(const char *arch, const json_t *profiles)
{
    const char *const *against = without_pointers;
    while (*against && !json_object_get(profiles, *against))
        against++;
    json_t *with = json_object_get(profiles, WITH_POINTERS);
    json_t *without = *against ? json_object_get(profiles, *against) : NULL;
    json_t *cost = json_pack("{ss ss*}", "arch", arch, "against", *against);
    describe_growth(member_of(cost, "instructions"), with, without, instructions_executed);
    describe_growth(member_of(cost, "code"), with, without, code_size);
    describe_stack(cost, with);
    return cost;
}

json_t *summarise_frame_pointers(const json_t *results)
{
    json_auto_t *index = index_cells(results);
    json_t *walks = json_array(), *costs = json_array(), *profiles;
    const char *arch;
    json_object_foreach (index, arch, profiles) {
        json_auto_t *cases = common_cases(json_object_get(profiles, WITH_POINTERS));
        if (!was_run(cases, "fp") && !was_run(cases, "fp+"))
            continue;
        for (const char *const *unwinder = compared; *unwinder; unwinder++)
            if (was_run(cases, *unwinder))
                json_array_append_new(walks, describe_walks(arch, *unwinder, cases));
        json_array_append_new(costs, describe_cost(arch, profiles));
    }
    return json_pack("{so so}", "walks", walks, "costs", costs);
}
