/*
 * A fix can make a count rise. A walk that was `truncated` in f may now be `wrong-frame` in f. It
 * may get through f, and meet an old fault in its caller. Or it may be exact at last, and so show a
 * flaw that was always there.
 *
 * The rule: a rise is for the worse unless a fall accounts for it. That is a fall at the same
 * culprit; or, for a fault that an inner one could have hidden, a fall among the cell's mismatches.
 */
#include "harness/results/worsening.h"

/* Of the changes of one sort, at one place or with NULL at all. */
static int64_t net_rise(const struct cell *cell, enum entry_sort sort, const char *place)
{
    int64_t rise = 0;
    FOR_EACH (const struct change, change, cell->changes) {
        struct entry_parts parts = baseline_entry_parts(change->entry);
        if (parts.sort == sort && (!place || parts.place == place))
            rise += (int64_t)change->found - (int64_t)change->expected;
    }
    return rise;
}

static bool could_have_been_hidden(const struct cell *cell, const struct change *change)
{
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
        g_autofree char *key = baseline_entry_key(mismatch);
        if (!mismatch->outer && g_str_equal(key, change->entry))
            return false;
    }
    return true;
}

bool change_is_worse(const struct cell *cell, const struct change *change,
                     const struct baseline *baseline)
{
    struct entry_parts parts = baseline_entry_parts(change->entry);
    enum blame blame = parts.cause < CAUSE_COUNT ? cause_blame(parts.cause) : BLAME_UNKNOWN;
    /* All of perf's entries have one place, so a fall there says little. */
    if (!change->expected && blame == BLAME_PERF && cause_is_vague(parts.cause))
        return true;
    if (change->found <= change->expected || net_rise(cell, parts.sort, parts.place) <= 0)
        return false;
    int64_t mismatches = net_rise(cell, ENTRY_MISMATCH, NULL);
    if (parts.sort == ENTRY_MISMATCH)
        return mismatches > 0 || !could_have_been_hidden(cell, change);
    return parts.sort == ENTRY_UNJUDGED || mismatches >= 0 ||
           (blame == BLAME_UNWINDER && !baseline_has_cause(baseline, cell->unwinder, parts.cause));
}
