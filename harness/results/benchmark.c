#include "harness/results/benchmark.h"

/* Two recordings of a user's program may differ a little, so its exactness may move this much. */
#define EXACTNESS_NOISE 0.01

const char *bench_result_name(const struct bench_result *result)
{
    return intern_printf("%s on %s, %s", result->unwinder, result->arch, result->workload);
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
    for (unsigned kind = REGRESSION_WARM; old->timed && kind <= REGRESSION_COLD; kind++) {
        const struct bench_times *was = kind == REGRESSION_WARM ? &old->warm : &old->cold;
        const struct bench_times *is = kind == REGRESSION_WARM ? &new->warm : &new->cold;
        if (is->lowest > MAX(was->ns_per_frame, was->highest) * (1 + tolerance / 100))
            LIST_ADD(&found, struct regression, kind, new, was->ns_per_frame, is->ns_per_frame);
    }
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

DEFINE_ORDER(rising, double, *item)

double median(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof(*numbers), rising);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}
