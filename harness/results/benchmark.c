#include "harness/results/benchmark.h"

/* Two recordings of a user's program may differ a little, so its exactness may move this much. */
#define EXACTNESS_NOISE 0.01

const char *bench_result_name(const struct bench_result *result)
{
    return intern_printf("%s on %s, %s", result->unwinder, result->arch, result->workload);
}

static bool is_slower(const struct bench_times *old, const struct bench_times *new,
                      double tolerance)
{
    return old->ns_per_frame > 0 &&
           new->lowest > MAX(old->ns_per_frame, old->highest) * (1 + tolerance / 100);
}

static void compare(const struct bench_result *old, const struct bench_result *new,
                    double tolerance, GPtrArray *found)
{
    double before = (double)old->exact / (double)old->snapshots;
    double now = (double)new->exact / (double)new->snapshots;
    if (old->timed && !new->timed)
        LIST_ADD(&found, struct regression, REGRESSION_UNTIMED, new, 0, 0);
    if (new->judged && now < before - EXACTNESS_NOISE)
        LIST_ADD(&found, struct regression, REGRESSION_EXACTNESS, new, before, now);
    if (is_slower(&old->warm, &new->warm, tolerance))
        LIST_ADD(&found, struct regression, REGRESSION_WARM, new, old->warm.ns_per_frame,
                 new->warm.ns_per_frame);
    if (is_slower(&old->cold, &new->cold, tolerance))
        LIST_ADD(&found, struct regression, REGRESSION_COLD, new, old->cold.ns_per_frame,
                 new->cold.ns_per_frame);
}

unsigned benchmark_compare(const struct benchmark *old, const struct benchmark *new,
                           double tolerance, GPtrArray *regressions)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    unsigned compared = 0;
    FOR_EACH (struct bench_result, result, old->results)
        g_hash_table_insert(earlier, (char *)bench_result_name(result), result);
    FOR_EACH (const struct bench_result, result, new->results) {
        const struct bench_result *before = g_hash_table_lookup(earlier, bench_result_name(result));
        compared += before != NULL;
        if (before)
            compare(before, result, tolerance, regressions);
    }
    return compared;
}

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(GArray *numbers)
{
    g_array_sort(numbers, rising);
    const double *sorted = (const double *)numbers->data;
    return (sorted[(numbers->len - 1) / 2] + sorted[numbers->len / 2]) / 2;
}
