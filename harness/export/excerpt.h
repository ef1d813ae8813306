/* Some snapshots of a batch, encoded again as a batch of their own. */
#pragma once

#include "harness/judge/attempt.h"
#include "harness/recording/encoder.h"

struct excerpt {
    const struct replay *last; /* at the snapshot that the excerpt ends with */
    GArray *earlier;           /* uint32_t: rising indexes of those that come before it */
    GPtrArray *files;          /* the batch's files that it keeps, in their new order */
};

/* It starts with every file that is mapped, and no earlier snapshot. */
struct excerpt *excerpt_new(const struct replay *last);
void excerpt_free(struct excerpt *excerpt);
AUTO_FREED(excerpt, excerpt_free)

/* struct module: those of the last snapshot whose file it keeps. */
GArray *excerpt_modules(const struct excerpt *excerpt);
/* uint64_t: the numbers that the earlier snapshots have in the recording. */
GArray *excerpt_earlier_numbers(const struct excerpt *excerpt);
/* Visits the earlier snapshots and then the last. A visitor fails with the error set. */
typedef bool excerpt_visitor(void *data, const struct replay *replay, GError **error);
bool excerpt_for_each(const struct excerpt *excerpt, excerpt_visitor *visit, void *data,
                      GError **error);
bool excerpt_encode(const struct excerpt *excerpt, struct encoder *encoder, GError **error);
/* Finds out whether an unwinder walks the last snapshot just as it did in the whole batch. */
bool excerpt_reproduces(const struct excerpt *excerpt, const struct attempt *attempt,
                        const struct walk_options *options, bool *reproduces, GError **error);
/* Adds the few earlier snapshots that leave the unwinder's caches as the attempt found them. */
bool excerpt_add_history(struct excerpt *excerpt, const struct attempt *attempt,
                         const struct walk_options *options, GError **error);
/*
 * Adds that history for each attempt, and drops the files that none of them needs. It fails unless
 * the excerpt then reproduces them all.
 */
bool excerpt_reduce(struct excerpt *excerpt, const GPtrArray *attempts,
                    const struct walk_options *options, GError **error);
