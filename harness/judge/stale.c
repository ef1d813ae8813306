#include "harness/judge/stale.h"

#include "harness/worker/perf_walks.h"

bool may_be_stale(const struct verdict *fault, const struct replay *replay, const struct walk *walk)
{
    /* The cache of the libunwind in perf needn't hold what that of the library alone does. */
    bool in_perf = fault->cause == CAUSE_PERF_WRONG_INPUT &&
                   !(walk->perf->library->description.traits & SW_USES_LIBDW);
    return (fault->blame == BLAME_UNWINDER || in_perf) && walk->end < WALK_HANG &&
           !walk->fast_path && replay->done > 1 && !replay->modules_changed;
}

void *sort_of_miss(const struct miss *miss)
{
    uint64_t kind = is_flaw(miss->key.kind) ? miss->key.kind : 0;
    return GSIZE_TO_POINTER((miss->instruction + (kind << 40)) * 0x9e3779b97f4a7c15 +
                            miss->address);
}

bool recurs(const struct miss *miss, const GArray *faults, const struct replay *replay)
{
    FOR_EACH (const struct verdict, fault, faults) {
        struct miss again = miss_of(replay, fault);
        if (sort_of_miss(&again) == sort_of_miss(miss))
            return true;
    }
    return false;
}

/* The chains may part at the same frame for another reason, once an earlier step is right. */
static bool is_further(const struct verdict *mismatch, const struct miss *miss)
{
    return mismatch->agreed != miss->agreed ? mismatch->agreed > miss->agreed
                                            : mismatch->culprit > miss->culprit;
}

bool is_cured(const struct miss *miss, const GArray *faults, const struct replay *replay)
{
    /* A walk that isn't exact shows no flaws. */
    FOR_EACH (const struct verdict, fault, faults)
        if (!is_flaw(fault->kind) && (is_flaw(miss->key.kind) || !is_further(fault, miss)))
            return false;
    return !recurs(miss, faults, replay);
}
