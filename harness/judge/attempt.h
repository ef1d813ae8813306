/* What one unwinder makes of one snapshot, exactly as the judge would see it. */
#pragma once

#include "harness/judge/verdict.h"

struct attempt {
    const struct column *column;
    struct walk walk; /* it owns the words */
    /* The rest means nothing unless `judged`. */
    bool judged, exact;
    GArray *faults; /* struct verdict: its mismatch, or its flaws */
    /* The fault in question, if it is `wrong`. At first that is the first to fail a cell alone. */
    bool wrong;
    struct verdict verdict;
};

/*
 * One for each unwinder, in an array that frees them. Each unwinder first walks the earlier
 * snapshots of the batch, since they fill its caches.
 */
GPtrArray *attempts_new(const GPtrArray *columns, const struct replay *replay,
                        const struct walk_options *options, GError **error);
/* Only the walk, of the snapshot at an index of a batch. */
struct attempt *attempt_unjudged(const struct column *column, const struct arch *arch,
                                 const struct batch *batch, uint32_t index,
                                 const struct walk_options *options, GError **error);
/* Makes the fault with this key, if it has one, the one in question. The key may be NULL. */
void attempt_choose_fault(struct attempt *attempt, const struct replay *replay,
                          const struct mismatch_key *key);
void attempt_free(void *attempt);
AUTO_FREED(attempt, attempt_free)

static inline bool attempt_is_wrong(const struct attempt *attempt)
{
    return attempt->wrong;
}

/* They have the same pcs throughout. */
bool walks_agree(const struct arch *arch, const struct walk *one, const struct walk *other);
