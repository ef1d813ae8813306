/* Frame pointers against DWARF: how each walk goes wrong, and what each costs. */
#include "harness/report/summary.h"

#define WITH_POINTERS "fp"
#define WITHOUT_POINTERS "O2"

static const char *const compared[] = {"fp", "fp+", "libdw", "libunwind", NULL};

static bool is_in(const json_t *cell, const char *profile)
{
    return cell_is_judged(cell) && g_str_equal(text_of(cell, "profile"), profile);
}

static void add_walks(json_t *sums, const json_t *cell)
{
    const json_t *mismatch;
    size_t i;
    add_count(sums, "snapshots", number_of(cell, "snapshots"));
    add_count(sums, "exact", number_of(cell, "exact"));
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch)
        add_count(member_of(sums, "kinds"), text_of(mismatch, "kind"),
                  number_of(mismatch, "snapshots"));
}

static json_t *describe_walks(const char *arch, const char *unwinder, const json_t *sums)
{
    const json_t *kinds = json_object_get(sums, "kinds");
    uint64_t all = number_of(sums, "snapshots");
    uint64_t parts[] = {number_of(sums, "exact"), number_of(kinds, "missing-frame"),
                        number_of(kinds, "extra-frame"), number_of(kinds, "truncated"), all};
    json_t *counts = json_array();
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(parts); i++)
        parts[4] -= MIN(parts[4], parts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        json_array_append_new(counts, json_integer((json_int_t)parts[i]));
    return json_pack("{ss ss sI so}", "arch", arch, "unwinder", unwinder, "snapshots",
                     (json_int_t)all, "counts", counts);
}

static uint64_t executed(const json_t *cell)
{
    return (number_of(cell, "snapshots") + number_of(cell, "unjudged")) *
           MAX(number_of(cell, "stride"), 1);
}

static int rising(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void describe_stack(json_t *cost, json_t *cells)
{
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(uint64_t));
    uint64_t most = 0;
    const char *name;
    const json_t *cell;
    json_object_foreach (cells, name, cell) {
        const json_t *bytes = json_object_get(cell, "stack_bytes");
        uint64_t mean = number_of(bytes, "mean");
        most = MAX(most, number_of(bytes, "most"));
        if (bytes && number_of(cell, "exact"))
            g_array_append_val(means, mean);
    }
    if (!means->len)
        return;
    g_array_sort(means, rising);
    add_count(cost, "stack_median", g_array_index(means, uint64_t, means->len / 2));
    add_count(cost, "stack_nine_tenths", g_array_index(means, uint64_t, means->len * 9 / 10));
    add_count(cost, "stack_most", most);
}

static void compare_sums(json_t *cost, const char *key, const uint64_t sums[2])
{
    if (sums[0] && sums[1])
        json_object_set_new(cost, key, json_real(100 * ((double)sums[1] / (double)sums[0] - 1)));
}

/* Costs are summed over the cases that were run both ways. */
static json_t *describe_cost(const char *arch, json_t *row)
{
    json_t *cost = json_pack("{ss si}", "arch", arch, "cases", 0), *with;
    uint64_t instructions[2] = {0}, code[2] = {0};
    const char *name;
    json_object_foreach (member_of(row, WITH_POINTERS), name, with) {
        const json_t *both[] = {json_object_get(member_of(row, WITHOUT_POINTERS), name), with};
        bool sized = number_of(both[0], "code_bytes") && number_of(both[1], "code_bytes");
        add_count(cost, "cases", both[0] != NULL);
        for (int i = 0; both[0] && i < 2; i++) {
            instructions[i] += executed(both[i]);
            code[i] += sized ? number_of(both[i], "code_bytes") : 0;
        }
    }
    compare_sums(cost, "instructions", instructions);
    compare_sums(cost, "code", code);
    describe_stack(cost, member_of(row, "dwarf"));
    return cost;
}

json_t *summarise_frame_pointers(const json_t *results)
{
    json_auto_t *rows = json_object();
    json_t *walks = json_array(), *costs = json_array(), *cell, *row;
    const char *arch;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        const char *unwinder = text_of(cell, "unwinder"), *name = text_of(cell, "case");
        if (!is_in(cell, WITH_POINTERS) && !is_in(cell, WITHOUT_POINTERS))
            continue;
        row = member_of(rows, text_of(cell, "arch"));
        json_object_set(member_of(row, text_of(cell, "profile")), name, cell);
        if (is_in(cell, WITH_POINTERS))
            add_walks(member_of(member_of(row, "walks"), unwinder), cell);
        if (is_in(cell, WITH_POINTERS) && g_str_equal(unwinder, "libdw"))
            json_object_set(member_of(row, "dwarf"), name, cell);
    }
    json_object_foreach (rows, arch, row) {
        const json_t *sums = member_of(row, "walks");
        if (!json_object_get(sums, "fp") && !json_object_get(sums, "fp+"))
            continue;
        for (const char *const *name = compared; *name; name++)
            if (json_object_get(sums, *name))
                json_array_append_new(walks,
                                      describe_walks(arch, *name, json_object_get(sums, *name)));
        json_array_append_new(costs, describe_cost(arch, row));
    }
    return json_pack("{so so}", "walks", walks, "costs", costs);
}
