#include "harness/bench/figures.h"

#include "harness/report/table.h"

/* Recordings of one program differ a little, so a share of exact walks may move this much. */
#define EXACTNESS_NOISE 0.01

static const char *const headings[] = {"Arch",    "Unwinder",     "Exact",   "ns/frame",
                                       "Spread",  "× libdw",      "Walks/s", "Cold ns/frame",
                                       "× libdw", "Cold walks/s", "Peak KiB"};

/* With three significant digits, or all the whole ones. */
static char *figure(double value)
{
    return g_strdup_printf("%.*f", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
}

static void add_ratio_and_rate(struct table *table, const json_t *times)
{
    double speedup = real_of(times, "speedup");
    table_take(table, speedup > 0 ? figure(speedup) : g_strdup("-"));
    table_add(table, "%.0f", real_of(times, "walks_per_second"));
}

static void add_row(struct table *table, const json_t *result)
{
    const json_t *cold = json_object_get(result, "cold");
    double time = real_of(result, "ns_per_frame");
    table_add(table, "%s", text_of(result, "arch"));
    table_add(table, "%s", text_of(result, "unwinder"));
    if (!(time > 0)) {
        for (size_t i = 2; i < G_N_ELEMENTS(headings); i++)
            table_add(table, "%s", i == 2 ? text_of(result, "reason") : "-");
        return;
    }
    table_take(table, json_object_get(result, "exact")
                          ? percentage(number_of(result, "exact"), number_of(result, "snapshots"))
                          : g_strdup("no truth"));
    table_take(table, figure(time));
    table_add(table, "%.0f%%",
              100 * (real_of(result, "highest") - real_of(result, "lowest")) / time);
    add_ratio_and_rate(table, result);
    table_take(table, figure(real_of(cold, "ns_per_frame")));
    add_ratio_and_rate(table, cold);
    table_add(table, "%.0f", real_of(result, "peak_bytes") / 1024);
}

static void print_workload(GString *out, const json_t *bench, const char *name)
{
    g_autofree char *title = markdown_text(name);
    struct table *table = table_new(G_N_ELEMENTS(headings), 2);
    const json_t *result;
    size_t i;
    for (i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    json_array_foreach (bench_results(bench), i, result)
        if (g_str_equal(text_of(result, "workload"), name))
            add_row(table, result);
    g_string_append_printf(out, "### Workload: %s\n\n", title);
    table_finish(table, out);
}

static void print_sizes(GString *out, const json_t *bench)
{
    static const char *const names[] = {"Workload", "Arch", "Snapshots", "Mean depth",
                                        "Distinct return addresses"};
    struct table *table = table_new(G_N_ELEMENTS(names), 2);
    const json_t *workload;
    size_t i;
    for (i = 0; i < G_N_ELEMENTS(names); i++)
        table_add(table, "%s", names[i]);
    json_array_foreach (json_object_get(bench, "workloads"), i, workload) {
        double frames = real_of(workload, "frames"), snapshots = real_of(workload, "snapshots");
        table_add(table, "%s", text_of(workload, "workload"));
        table_add(table, "%s", text_of(workload, "arch"));
        table_add(table, "%.0f", snapshots);
        table_take(table, frames > 0 ? figure(frames / snapshots) : g_strdup("no truth"));
        table_take(table, frames > 0
                              ? g_strdup_printf("%.0f", real_of(workload, "return_addresses"))
                              : g_strdup("-"));
    }
    table_finish(table, out);
}

void bench_print(GString *out, const json_t *bench)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *processor = markdown_text(text_of(bench, "processor"));
    const json_t *result;
    size_t i;
    g_string_append_printf(
        out,
        "Medians of %.0f rounds, in processor time%s%s. Spread is the range of "
        "the rounds over their median, and × libdw is how many times as fast.\n\n",
        real_of(bench, "rounds"), processor[0] ? " on " : "", processor);
    print_sizes(out, bench);
    json_array_foreach (bench_results(bench), i, result)
        if (g_hash_table_add(seen, (char *)text_of(result, "workload")))
            print_workload(out, bench, text_of(result, "workload"));
}

char *bench_result_name(const json_t *result)
{
    return g_strdup_printf("%s on %s, %s", text_of(result, "unwinder"), text_of(result, "arch"),
                           text_of(result, "workload"));
}

static void compare_times(GPtrArray *worse, const char *name, const char *temperature,
                          const json_t *old, const json_t *new, double tolerance)
{
    double before = real_of(old, "ns_per_frame"), now = real_of(new, "ns_per_frame");
    if (before > 0 &&
        real_of(new, "lowest") > MAX(before, real_of(old, "highest")) * (1 + tolerance / 100))
        g_ptr_array_add(worse, g_strdup_printf("%s, %s: %.1f ns a frame, up %.0f%% from %.1f", name,
                                               temperature, now, 100 * (now / before - 1), before));
}

static void compare_results(GPtrArray *worse, const char *name, const json_t *old,
                            const json_t *new, double tolerance)
{
    double before = real_of(old, "exact") / real_of(old, "snapshots");
    double now = real_of(new, "exact") / real_of(new, "snapshots");
    if (json_object_get(new, "reason") && !json_object_get(old, "reason"))
        g_ptr_array_add(worse, g_strdup_printf("%s: %s", name, text_of(new, "reason")));
    if (json_object_get(new, "exact") && now < before - EXACTNESS_NOISE)
        g_ptr_array_add(worse, g_strdup_printf("%s: %.2f%% exact, down from %.2f%%", name,
                                               100 * now, 100 * before));
    compare_times(worse, name, "warm", old, new, tolerance);
    compare_times(worse, name, "cold", json_object_get(old, "cold"), json_object_get(new, "cold"),
                  tolerance);
}

GPtrArray *bench_regressions(const json_t *old, const json_t *new, double tolerance,
                             unsigned *compared)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *worse = g_ptr_array_new_with_free_func(g_free);
    json_t *result;
    size_t i;
    *compared = 0;
    json_array_foreach (bench_results(old), i, result)
        g_hash_table_insert(earlier, bench_result_name(result), result);
    json_array_foreach (bench_results(new), i, result) {
        g_autofree char *name = bench_result_name(result);
        const json_t *before = g_hash_table_lookup(earlier, name);
        *compared += before != NULL;
        if (before)
            compare_results(worse, name, before, result, tolerance);
    }
    return worse;
}
