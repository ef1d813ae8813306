#include "harness/judge/stale.h"

#include "harness/worker/perf_walks.h"

bool may_be_stale(const struct verdict *fault, const struct walk *walk)
{
    /* The cache of the libunwind in perf needn't hold what that of the library alone does. */
    bool in_perf = fault->cause == CAUSE_PERF_WRONG_INPUT &&
                   !(walk->perf->library->description.traits & SW_USES_LIBDW);
    return (fault->blame == BLAME_UNWINDER || in_perf) && walk->end < WALK_HANG;
}

void *sort_of_miss(const struct miss *miss)
{
    uint64_t kind = is_flaw(miss->key.kind) ? miss->key.kind : 0;
    return GSIZE_TO_POINTER((miss->instruction + (kind << 40)) * 0x9e3779b97f4a7c15 +
                            miss->address);
}

bool is_cured(const struct miss *miss, const GArray *cold_faults, const struct replay *replay)
{
    FOR_EACH (const struct verdict, fault, cold_faults) {
        struct miss cold = miss_of(replay, fault);
        /* A walk that isn't exact shows no flaws. */
        if (sort_of_miss(&cold) == sort_of_miss(miss) ||
            (is_flaw(miss->key.kind) && !is_flaw(fault->kind)))
            return false;
    }
    return true;
}
