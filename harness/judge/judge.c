#include "harness/judge/judge.h"

#include "harness/judge/flaws.h"
#include "harness/judge/stale.h"
#include "harness/support/terminal.h"

/* One column on one batch. */
struct column_batch {
    const struct column *column;
    const struct judge_options *options;
    struct tally *tally;
    GArray *faults; /* of the walk in hand */
    /* Misses that are blamed on the unwinder wait until one of each sort is walked again cold. */
    GArray *held, *examples; /* struct miss */
    GArray *retried;         /* the indexes of the examples' snapshots */
    GHashTable *sorts;       /* whether each was cured then */
    unsigned examples_done;
};

static void hold(struct column_batch *work, const struct miss *miss, uint32_t index)
{
    GArray *retried = work->retried;
    g_array_append_val(work->held, *miss);
    if (!g_hash_table_insert(work->sorts, sort_of_miss(miss), NULL))
        return;
    g_array_append_val(work->examples, *miss);
    if (!retried->len || g_array_index(retried, uint32_t, retried->len - 1) != index)
        g_array_append_val(retried, index);
}

static bool judge_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct column_batch *work = argument;
    struct verdict verdict;
    if (replay->truth.unjudged) {
        tally_unjudged(work->tally, replay);
        return true;
    }
    bool exact = verdict_compare(&verdict, replay, walk);
    tally_walk(work->tally, replay, walk, &verdict, exact);
    faults_find(work->faults, &verdict, exact, replay, walk, work->column,
                work->options->walk.stack_size);
    work->tally->scores.flawed += exact && work->faults->len;
    FOR_EACH (const struct verdict, fault, work->faults) {
        struct miss miss = miss_of(replay, fault);
        if (may_be_stale(fault, walk))
            hold(work, &miss, replay->done - 1);
        else
            tally_miss(work->tally, &miss);
    }
    return true;
}

static bool judge_cold_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct column_batch *work = argument;
    struct verdict verdict;
    bool exact = verdict_compare(&verdict, replay, walk);
    faults_find(work->faults, &verdict, exact, replay, walk, work->column,
                work->options->walk.stack_size);
    for (; work->examples_done < work->examples->len; work->examples_done++) {
        const struct miss *miss = &g_array_index(work->examples, struct miss, work->examples_done);
        if (miss->number != replay->number)
            return true;
        g_hash_table_insert(work->sorts, sort_of_miss(miss),
                            GINT_TO_POINTER(is_cured(miss, work->faults, replay)));
    }
    return false;
}

static bool judge_batch(const struct arch *arch, const struct batch *batch,
                        const struct column *column, const struct judge_options *options,
                        struct tally *tally, GError **error)
{
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(struct verdict));
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct miss));
    g_autoptr(GArray) examples = g_array_new(false, false, sizeof(struct miss));
    g_autoptr(GArray) retried = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) sorts = g_hash_table_new(NULL, NULL);
    struct column_batch work = {column, options, tally, faults, held, examples, retried, sorts, 0};
    struct walk_options cold = options->walk;
    cold.chosen = retried;
    bool fine =
        walk_batch(column, arch, batch, &options->walk, judge_walk, &work, error) &&
        (!held->len || walk_batch(column, arch, batch, &cold, judge_cold_walk, &work, error));
    FOR_EACH (struct miss, miss, held) {
        if (g_hash_table_lookup(sorts, sort_of_miss(miss))) {
            miss->key.cause = CAUSE_STALE_CACHE;
            miss->key.blame = BLAME_UNWINDER;
        }
        tally_miss(tally, miss);
    }
    return fine;
}

/* What the threads that judge one recording share. */
struct judging {
    struct reader *reader;
    const struct judge_options *options;
    struct tally *const *tallies;
    GMutex lock;
    GError *error;
    bool over;
};

static void keep_error(struct judging *judging, GError *error)
{
    if (judging->error)
        g_clear_error(&error);
    else
        judging->error = error;
    judging->over = true;
}

static struct batch *next_batch(struct judging *judging)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&judging->lock);
    GError *error = NULL;
    struct batch *batch = judging->over ? NULL : reader_next(judging->reader, &error);
    if (batch && !batch->truth) {
        g_clear_pointer(&batch, batch_free);
        g_set_error(&error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s holds no truth to judge by",
                    judging->reader->name);
    }
    if (!batch)
        keep_error(judging, error);
    else if (judging->options->show_progress)
        progress_show("judging: snapshot %" PRIu64, batch->first);
    return batch;
}

static void *judge_batches(void *argument)
{
    struct judging *judging = argument;
    const GPtrArray *columns = judging->options->columns;
    for (struct batch *batch; (batch = next_batch(judging)); batch_free(batch)) {
        for (unsigned i = 0; i < columns->len; i++) {
            g_autoptr(tally) tally = tally_new();
            GError *error = NULL;
            judge_batch(judging->reader->arch, batch, columns->pdata[i], judging->options, tally,
                        &error);
            g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&judging->lock);
            tally_merge(judging->tallies[i], tally);
            if (error) {
                g_prefix_error(&error, "%s: ", judging->reader->name);
                keep_error(judging, error);
            }
        }
    }
    return NULL;
}

bool judge_recording(struct reader *reader, const struct judge_options *options,
                     struct tally *const *tallies, GError **error)
{
    struct judging judging = {.reader = reader, .options = options, .tallies = tallies};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_init(&judging.lock);
    for (int i = 1; i < options->jobs; i++)
        g_ptr_array_add(threads, g_thread_new("judge", judge_batches, &judging));
    judge_batches(&judging);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&judging.lock);
    return pass_on(error, judging.error);
}
