#include "harness/judge/attempt.h"

#include "harness/judge/flaws.h"
#include "harness/judge/rows.h"
#include "harness/judge/stale.h"
#include "harness/judge/zero_fp.h"
#include "harness/worker/perf_walks.h"

struct capture {
    uint32_t index;
    struct walk *walk;
};

static struct walk copy_walk(const struct walk *walk)
{
    struct walk copy = *walk;
    copy.words = g_memdup2(walk->words, walk->depth * walk->frame_words * sizeof(*walk->words));
    if (walk->perf) {
        struct perf_walk *perf = g_memdup2(walk->perf, sizeof(*perf));
        perf->alone = copy_walk(&perf->alone);
        perf->misplaced = g_array_copy(perf->misplaced);
        copy.perf = perf;
    }
    return copy;
}

static bool keep_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct capture *capture = argument;
    if (replay->done - 1 < capture->index)
        return true;
    *capture->walk = copy_walk(walk);
    return false;
}

static void free_walk(const struct walk *copy)
{
    if (copy->perf) {
        free_walk(&copy->perf->alone);
        g_array_unref(copy->perf->misplaced);
    }
    g_free((void *)copy->perf);
    g_free((void *)copy->words);
}

void attempt_free(void *argument)
{
    struct attempt *attempt = argument;
    free_walk(&attempt->walk);
    g_clear_pointer(&attempt->faults, g_array_unref);
    g_free(attempt);
}

struct attempt *attempt_unjudged(const struct column *column, const struct arch *arch,
                                 const struct batch *batch, uint32_t index,
                                 const struct walk_options *options, GError **error)
{
    g_autoptr(attempt) attempt = g_new0(struct attempt, 1);
    struct capture capture = {index, &attempt->walk};
    struct batch shortened = *batch;
    shortened.count = index + 1;
    attempt->column = column;
    return walk_batch(column, arch, &shortened, options, keep_walk, &capture, error)
               ? g_steal_pointer(&attempt)
               : NULL;
}

static struct attempt *judged_attempt(const struct column *column, const struct replay *replay,
                                      const struct walk_options *options, GError **error)
{
    struct attempt *attempt = attempt_unjudged(column, replay->snapshot.arch, replay->batch,
                                               replay->done - 1, options, error);
    if (!attempt || !replay->batch->truth || replay->truth.unjudged)
        return attempt;
    attempt->judged = true;
    attempt->exact = verdict_compare(&attempt->verdict, replay, &attempt->walk);
    attempt->faults = g_array_new(false, false, sizeof(struct verdict));
    faults_find(attempt->faults, &attempt->verdict, attempt->exact, replay, &attempt->walk, column,
                options->stack_size);
    return attempt;
}

/* Its walk is empty. */
static struct attempt *attempt_of_rows(const struct column *column, const struct replay *replay)
{
    struct attempt *attempt =
        NEW(struct attempt, column, .judged = replay->batch->truth && !replay->truth.unjudged,
            .faults = g_array_new(false, false, sizeof(struct verdict)));
    attempt->exact = attempt->judged && judge_rows(&attempt->verdict, replay);
    attempt->wrong = attempt->judged && !attempt->exact;
    g_array_append_vals(attempt->faults, &attempt->verdict, attempt->wrong);
    return attempt;
}

/* Sets `stale`. Fails only if the unwinder can't be run. */
static bool test_caches(const struct miss *miss, const struct column *column,
                        const struct replay *replay, const struct walk_options *options,
                        bool *stale, GError **error)
{
    g_autoptr(GArray) alone = g_array_new(false, false, sizeof(uint32_t));
    uint32_t index = replay->done - 1;
    struct walk_options cold_options = *options;
    cold_options.chosen = g_array_append_val(alone, index);
    g_autoptr(attempt) cold = judged_attempt(column, replay, &cold_options, error);
    if (!cold || !is_cured(miss, cold->faults, replay))
        return cold;
    g_autoptr(attempt) again = judged_attempt(column, replay, options, error);
    *stale = again && recurs(miss, again->faults, replay);
    return again;
}

static struct attempt *attempt_new(const struct column *column, const struct replay *replay,
                                   const struct walk_options *options, GError **error)
{
    g_autoptr(attempt) warm = judged_attempt(column, replay, options, error);
    FOR_EACH (struct verdict, fault, warm ? warm->faults : NULL) {
        struct miss miss = miss_of(replay, fault);
        bool holds = true, stale = false;
        if ((fault->cause == CAUSE_ZERO_FRAME_POINTER &&
             !test_zero_frame_pointer(fault, replay, column, options, &holds, error)) ||
            (may_be_stale(fault, replay, &warm->walk) &&
             !test_caches(&miss, column, replay, options, &stale, error)))
            return NULL;
        fault->cause = stale ? CAUSE_STALE_CACHE : holds ? fault->cause : fault->otherwise;
        fault->blame = stale ? BLAME_UNWINDER : fault->blame;
        if (!warm->wrong && (warm->wrong = fails_alone(&miss.key)))
            warm->verdict = *fault;
    }
    return g_steal_pointer(&warm);
}

void attempt_choose_fault(struct attempt *attempt, const struct replay *replay,
                          const struct mismatch_key *key)
{
    FOR_EACH (const struct verdict, fault, key ? attempt->faults : NULL) {
        struct miss miss = miss_of(replay, fault);
        if (miss.key.kind == key->kind && miss.key.cause == key->cause &&
            miss.key.function == key->function &&
            (miss.key.name == key->name || key->name == key->function)) {
            attempt->verdict = *fault;
            attempt->wrong = true;
            return;
        }
    }
}

GPtrArray *attempts_new(const GPtrArray *columns, const struct replay *replay,
                        const struct walk_options *options, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(attempt_free);
    for (unsigned i = 0; i < columns->len; i++) {
        const struct column *column = columns->pdata[i];
        struct attempt *attempt = column->origin == ORIGIN_JUDGE
                                      ? attempt_of_rows(column, replay)
                                      : attempt_new(column, replay, options, error);
        if (!attempt)
            return NULL;
        g_ptr_array_add(attempts, attempt);
    }
    return g_steal_pointer(&attempts);
}

bool walks_agree(const struct arch *arch, const struct walk *one, const struct walk *other)
{
    size_t level = 0;
    while (level < MIN(one->depth, other->depth) &&
           walk_register(one, level, arch->pc) == walk_register(other, level, arch->pc))
        level++;
    return level == MAX(one->depth, other->depth);
}
