#include "harness/judge/stale.h"

bool may_be_stale(const struct verdict *fault, const struct replay *replay, const struct walk *walk)
{
    return fault->blame == BLAME_UNWINDER && walk->end < WALK_HANG && replay->done > 1 &&
           !replay->modules_changed;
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

bool is_cured(const struct miss *miss, const GArray *faults, const struct replay *replay)
{
    /* A walk that isn't exact shows no flaws. */
    FOR_EACH (const struct verdict, fault, faults)
        if (!is_flaw(fault->kind) && (is_flaw(miss->key.kind) || fault->agreed <= miss->agreed))
            return false;
    return !recurs(miss, faults, replay);
}
