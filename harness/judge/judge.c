#include "harness/judge/judge.h"

#include "harness/support/terminal.h"

#include <inttypes.h>

struct trial {
    const struct column *column;
    const struct judge_options *options;
    struct tally *tally;
    /* Findings against the unwinder wait to be tried again with cold caches, one of each sort. */
    GArray *held, *retried;
    GHashTable *sorts; /* whether each was exact then */
    GPtrArray *retried_sorts;
    unsigned retries_done;
};

static void *sort_of(const struct finding *finding)
{
    return GSIZE_TO_POINTER(finding->instruction * 0x9e3779b97f4a7c15 + finding->address);
}

static void hold(struct trial *trial, const struct finding *finding, uint32_t index)
{
    g_array_append_val(trial->held, *finding);
    if (g_hash_table_insert(trial->sorts, sort_of(finding), NULL)) {
        g_array_append_val(trial->retried, index);
        g_ptr_array_add(trial->retried_sorts, sort_of(finding));
    }
}

static bool judge_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct trial *trial = argument;
    struct verdict verdict;
    if (replay->truth.unjudged) {
        trial->tally->unjudged++;
        return true;
    }
    bool exact = verdict_compare(&verdict, replay, walk);
    tally_walk(trial->tally, replay, walk, &verdict, exact);
    if (exact)
        return true;
    verdict_blame(&verdict, replay, walk, trial->column, trial->options->walk.stack_size);
    struct finding finding = finding_of(replay, &verdict);
    if (verdict.blame == BLAME_UNWINDER && walk->end < WALK_HANG)
        hold(trial, &finding, replay->done - 1);
    else
        tally_finding(trial->tally, &finding);
    return true;
}

/* The fault has gone if the cold walk gets further, even if something else then stops it. */
static bool judge_cold_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct trial *trial = argument;
    struct verdict verdict;
    void *sort = trial->retried_sorts->pdata[trial->retries_done++];
    bool cured = verdict_compare(&verdict, replay, walk);
    if (!cured) {
        verdict_blame(&verdict, replay, walk, trial->column, trial->options->walk.stack_size);
        struct finding finding = finding_of(replay, &verdict);
        cured = sort_of(&finding) != sort;
    }
    g_hash_table_insert(trial->sorts, sort, GINT_TO_POINTER(cured));
    return trial->retries_done < trial->retried_sorts->len;
}

static bool judge_batch(const struct arch *arch, const struct batch *batch,
                        const struct column *column, const struct judge_options *options,
                        struct tally *tally, GError **error)
{
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct finding));
    g_autoptr(GArray) retried = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) sorts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) retried_sorts = g_ptr_array_new();
    struct trial trial = {column, options, tally, held, retried, sorts, retried_sorts, 0};
    struct walk_options cold = options->walk;
    cold.chosen = retried;
    bool fine =
        walk_batch(column, arch, batch, &options->walk, judge_walk, &trial, error) &&
        (!held->len || walk_batch(column, arch, batch, &cold, judge_cold_walk, &trial, error));
    for (unsigned i = 0; i < held->len; i++) {
        struct finding *finding = &g_array_index(held, struct finding, i);
        if (g_hash_table_lookup(sorts, sort_of(finding)))
            finding->key.cause = g_intern_static_string(CAUSE_STALE_CACHE);
        tally_finding(tally, finding);
    }
    return fine;
}

struct court {
    struct reader *reader;
    const struct judge_options *options;
    struct tally *const *tallies;
    GMutex lock;
    GError *error;
    bool over;
};

static void keep_error(struct court *court, GError *error)
{
    if (court->error)
        g_clear_error(&error);
    else
        court->error = error;
    court->over = true;
}

static struct batch *next_batch(struct court *court)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&court->lock);
    GError *error = NULL;
    struct batch *batch = court->over ? NULL : reader_next(court->reader, &error);
    if (batch && !batch->truth) {
        g_clear_pointer(&batch, batch_free);
        g_set_error(&error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s holds no truth to judge by",
                    court->reader->name);
    }
    if (!batch)
        keep_error(court, error);
    else if (court->options->show_progress)
        progress_show("judging: snapshot %" PRIu64, batch->first);
    return batch;
}

static void *sit(void *argument)
{
    struct court *court = argument;
    const GPtrArray *columns = court->options->columns;
    for (struct batch *batch; (batch = next_batch(court)); batch_free(batch)) {
        for (unsigned i = 0; i < columns->len; i++) {
            g_autoptr(tally) tally = tally_new();
            GError *error = NULL;
            judge_batch(court->reader->arch, batch, columns->pdata[i], court->options, tally,
                        &error);
            g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&court->lock);
            tally_merge(court->tallies[i], tally);
            if (error) {
                g_prefix_error(&error, "%s: ", court->reader->name);
                keep_error(court, error);
            }
        }
    }
    return NULL;
}

bool judge_recording(struct reader *reader, const struct judge_options *options,
                     struct tally *const *tallies, GError **error)
{
    struct court court = {.reader = reader, .options = options, .tallies = tallies};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_init(&court.lock);
    for (int i = 1; i < options->jobs; i++)
        g_ptr_array_add(threads, g_thread_new("judge", sit, &court));
    sit(&court);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&court.lock);
    if (court.error)
        g_propagate_error(error, court.error);
    return !court.error;
}
