#include "harness/report/formats.h"

/* With three significant digits, or all the whole ones. */
static char *figure(double value)
{
    return g_strdup_printf("%.*f", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
}

static void add_ratio_and_rate(struct table *table, const struct bench_times *times)
{
    table_take(table, times->speedup > 0 ? figure(times->speedup) : g_strdup("-"));
    table_add(table, "%" PRIu64, times->walks_per_second);
}

static void add_row(struct table *table, const struct bench_result *result)
{
    const struct bench_times *warm = &result->warm;
    table_add(table, "%s", result->arch);
    table_add(table, "%s", result->unwinder);
    if (!result->timed) {
        for (size_t i = 2; i < table->columns; i++)
            table_add(table, "%s", i == 2 ? result->reason : "-");
        return;
    }
    table_take(table, result->judged ? percentage(result->exact, result->snapshots)
                                     : g_strdup("no truth"));
    table_take(table, figure(warm->ns_per_frame));
    table_add(table, "%.0f%%", 100 * (warm->highest - warm->lowest) / warm->ns_per_frame);
    add_ratio_and_rate(table, warm);
    table_take(table, figure(result->cold.ns_per_frame));
    add_ratio_and_rate(table, &result->cold);
    table_add(table, "%.0f", (double)result->peak_bytes / 1024);
}

static void print_workload(GString *out, const struct group *workload)
{
    g_autofree char *title = markdown_text(workload->name);
    struct table *table =
        table_headed(2, "Arch", "Unwinder", "Exact", "ns/frame", "Spread", "× libdw", "Walks/s",
                     "Cold ns/frame", "× libdw", "Cold walks/s", "Peak KiB", NULL);
    FOR_EACH (const struct bench_result, result, workload->items)
        add_row(table, result);
    g_string_append_printf(out, "### Workload: %s\n\n", title);
    table_finish(table, out);
}

static void print_sizes(GString *out, const GPtrArray *workloads)
{
    struct table *table = table_headed(2, "Workload", "Arch", "Snapshots", "Mean depth",
                                       "Distinct return addresses", NULL);
    FOR_EACH (const struct bench_workload, workload, workloads) {
        double depth = (double)workload->frames / (double)workload->snapshots;
        table_add(table, "%s", workload->name);
        table_add(table, "%s", workload->arch);
        table_add(table, "%" PRIu64, workload->snapshots);
        table_take(table, workload->frames ? figure(depth) : g_strdup("no truth"));
        table_add(table, workload->frames ? "%" PRIu64 : "-", workload->return_addresses);
    }
    table_finish(table, out);
}

void bench_print(GString *out, const struct benchmark *benchmark)
{
    g_autoptr(groups) named = group_by(benchmark->results, offsetof(struct bench_result, workload));
    g_autofree char *processor = markdown_text(benchmark->processor ? benchmark->processor : "");
    g_string_append_printf(
        out,
        "Medians of %" PRIu64 " rounds, in processor time%s%s. Spread is the range of "
        "the rounds over their median, and × libdw is how many times as fast.\n\n",
        benchmark->rounds, processor[0] ? " on " : "", processor);
    print_sizes(out, benchmark->workloads);
    FOR_EACH (const struct group, workload, named->all)
        print_workload(out, workload);
}
