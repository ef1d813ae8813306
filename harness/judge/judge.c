#include "harness/judge/judge.h"

#include "harness/judge/flaws.h"
#include "harness/judge/rows.h"
#include "harness/judge/stale.h"
#include "harness/judge/zero_fp.h"
#include "harness/support/cleanup.h"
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
    bool cold;               /* the walks that are being made again are cold ones */
    GHashTable *experiments; /* by a culprit's place, whether `zero-frame-pointer` held there */
    struct levels *levels;   /* if walks share frames */
    GError *error;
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

static bool confirm_cause(struct column_batch *work, struct verdict *fault,
                          const struct replay *replay)
{
    if (fault->cause != CAUSE_ZERO_FRAME_POINTER)
        return true;
    void *place = GSIZE_TO_POINTER(instruction_key(replay, replay_place(replay, fault->culprit)));
    bool holds = g_hash_table_lookup(work->experiments, place);
    if (!g_hash_table_contains(work->experiments, place) &&
        !test_zero_frame_pointer(fault, replay, work->column, &work->options->walk, &holds,
                                 &work->error))
        return false;
    g_hash_table_insert(work->experiments, place, GINT_TO_POINTER(holds));
    fault->cause = holds ? fault->cause : fault->otherwise;
    return true;
}

static bool judge_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct column_batch *work = argument;
    struct verdict verdict;
    if (work->levels)
        levels_update(work->levels, replay, walk, work->column);
    if (replay->truth.unjudged) {
        tally_unjudged(work->tally, replay);
        return true;
    }
    bool exact = verdict_compare_levels(&verdict, replay, walk, work->levels);
    tally_walk(work->tally, replay, walk, &verdict, exact);
    faults_find(work->faults, &verdict, exact, replay, walk, work->column,
                work->options->walk.stack_size);
    work->tally->scores.flawed += exact && work->faults->len;
    FOR_EACH (struct verdict, fault, work->faults) {
        if (!confirm_cause(work, fault, replay))
            return false;
        struct miss miss = miss_of(replay, fault);
        if (may_be_stale(fault, replay, walk))
            hold(work, &miss, replay->done - 1);
        else
            tally_miss(work->tally, &miss);
    }
    return true;
}

static const struct miss *next_example(const struct column_batch *work)
{
    return work->examples_done < work->examples->len
               ? &g_array_index(work->examples, struct miss, work->examples_done)
               : NULL;
}

static bool judge_again(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct column_batch *work = argument;
    const struct miss *miss = next_example(work);
    struct verdict verdict;
    if (miss->number != replay->number)
        return true;
    bool exact = verdict_compare(&verdict, replay, walk);
    faults_find(work->faults, &verdict, exact, replay, walk, work->column,
                work->options->walk.stack_size);
    for (; (miss = next_example(work)) && miss->number == replay->number; work->examples_done++)
        g_hash_table_insert(
            work->sorts, sort_of_miss(miss),
            GINT_TO_POINTER((work->cold ? is_cured : recurs)(miss, work->faults, replay)));
    return miss;
}

/* Walks the examples again, and keeps those that could still come from a stale cache. */
static bool sift_examples(struct column_batch *work, const struct arch *arch,
                          const struct batch *batch, bool cold, GError **error)
{
    struct walk_options options = work->options->walk;
    options.chosen = cold ? work->retried : NULL;
    work->cold = cold;
    work->examples_done = 0;
    if (work->examples->len &&
        !walk_batch(work->column, arch, batch, &options, judge_again, work, error))
        return false;
    unsigned kept = 0;
    FOR_EACH (const struct miss, miss, work->examples)
        if (g_hash_table_lookup(work->sorts, sort_of_miss(miss)))
            g_array_index(work->examples, struct miss, kept++) = *miss;
    g_array_set_size(work->examples, kept);
    return true;
}

/* Returns false if a fault depends on the caches, and they would hold otherwise after whole walks.
 */
static bool judge_walks(const struct arch *arch, const struct batch *batch,
                        const struct column *column, const struct judge_options *options,
                        struct tally *tally, GError **error)
{
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(struct verdict));
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct miss));
    g_autoptr(GArray) examples = g_array_new(false, false, sizeof(struct miss));
    g_autoptr(GArray) retried = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) sorts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) experiments = g_hash_table_new(NULL, NULL);
    g_auto(levels) levels;
    levels_init(&levels);
    struct column_batch work = {column,
                                options,
                                tally,
                                faults,
                                held,
                                examples,
                                retried,
                                sorts,
                                .experiments = experiments,
                                .levels = options->walk.reuse ? &levels : NULL};
    if (walk_batch(column, arch, batch, &options->walk, judge_walk, &work, error) &&
        pass_on(error, g_steal_pointer(&work.error)) &&
        sift_examples(&work, arch, batch, true, error)) {
        if (examples->len && options->walk.reuse && column_can_be_spared(column))
            return false;
        sift_examples(&work, arch, batch, false, error);
    }
    FOR_EACH (struct miss, miss, held) {
        if (g_hash_table_lookup(sorts, sort_of_miss(miss))) {
            miss->key.cause = CAUSE_STALE_CACHE;
            miss->key.blame = BLAME_UNWINDER;
        }
        tally_miss(tally, miss);
    }
    return true;
}

/* On failure, the tally holds what came before. */
static struct tally *judge_batch(const struct arch *arch, const struct batch *batch,
                                 const struct column *column, struct judge_options options,
                                 GError **error)
{
    struct tally *tally = tally_new();
    if (column->origin == ORIGIN_JUDGE) {
        judge_batch_rows(arch, batch, tally, error);
    } else if (!judge_walks(arch, batch, column, &options, tally, error)) {
        tally_free(tally);
        tally = tally_new();
        options.walk.reuse = REUSE_NOTHING;
        judge_walks(arch, batch, column, &options, tally, error);
    }
    return tally;
}

/* What the threads that judge one recording share. */
struct judging {
    struct reader *reader;
    const struct judge_options *options;
    struct tally *const *tallies;
    GMutex lock;
    GError *error;
    bool over;
    struct progress progress;
    uint64_t done; /* snapshots */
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
    return batch;
}

static void show_progress(const struct judging *judging)
{
    if (judging->options->show_progress)
        progress_show_done(&judging->progress, judging->done);
}

static void add_batch(struct judging *judging, const struct batch *batch, const GPtrArray *tallies,
                      GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&judging->lock);
    if (was_interrupted()) {
        g_clear_error(&error);
        check_not_interrupted(&error);
        return keep_error(judging, error);
    }
    for (unsigned i = 0; i < tallies->len; i++)
        tally_merge(judging->tallies[i], tallies->pdata[i]);
    if (judging->options->extents)
        extents_add(judging->options->extents, judging->reader->arch, batch);
    judging->done += batch->count;
    show_progress(judging);
    if (error) {
        g_prefix_error(&error, "%s: ", judging->reader->name);
        keep_error(judging, error);
    }
}

static void *judge_batches(void *argument)
{
    struct judging *judging = argument;
    const GPtrArray *columns = judging->options->columns;
    for (struct batch *batch; (batch = next_batch(judging)); batch_free(batch)) {
        g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
        GError *error = NULL;
        for (unsigned i = 0; i < columns->len && !was_interrupted(); i++)
            g_ptr_array_add(tallies, judge_batch(judging->reader->arch, batch, columns->pdata[i],
                                                 *judging->options, error ? NULL : &error));
        add_batch(judging, batch, tallies, error);
    }
    return NULL;
}

bool judge_recording(struct reader *reader, const struct judge_options *options,
                     struct tally *const *tallies, GError **error)
{
    struct judging judging = {.reader = reader,
                              .options = options,
                              .tallies = tallies,
                              .progress =
                                  progress_start("judging", reader->snapshots, "snapshots")};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_init(&judging.lock);
    show_progress(&judging);
    for (int i = 1; i < options->jobs; i++)
        g_ptr_array_add(threads, g_thread_new("judge", judge_batches, &judging));
    judge_batches(&judging);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&judging.lock);
    return pass_on(error, judging.error);
}
