#include "harness/judge/vote.h"

#include "harness/judge/voices.h"

/* One unwinder's walks of a batch. */
struct column_walks {
    const struct column *column;
    GError *error;
    GArray *pcs;
    GArray *answers; /* by the snapshot's index; `shared` holds where its pcs start */
};

static void column_walks_clear(void *argument)
{
    struct column_walks *walks = argument;
    g_clear_error(&walks->error);
    g_array_unref(walks->pcs);
    g_array_unref(walks->answers);
}

static bool take_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct column_walks *walks = argument;
    int index = replay->snapshot.arch->pc;
    size_t depth = walk->depth;
    /* Some report the zero that marks the end of a stack, and some don't. */
    if (depth > 1 && !walk_register(walk, depth - 1, index))
        depth--;
    g_array_index(walks->answers, struct answer, replay->done - 1) =
        (struct answer){.depth = depth, .end = walk->end, .shared = walks->pcs->len};
    struct answer *answer = &g_array_index(walks->answers, struct answer, replay->done - 1);
    answer->departs = walk->perf && perf_departs(&replay->snapshot, walk, &answer->departure);
    for (size_t level = 0; level < depth; level++) {
        uint64_t pc = walk_register(walk, level, index);
        g_array_append_val(walks->pcs, pc);
    }
    return true;
}

/*
 * How many frames of a chain count. As with truth, that is out to the caller of `main`. Whatever
 * follows a frame in a missing binary is a guess.
 */
static size_t extent_of(const struct vote *vote, const struct answer *answer, const char **missing)
{
    for (size_t level = 0; level < answer->depth; level++) {
        uint64_t place = frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED, answer->pcs[level]);
        if ((*missing = note_missing_at(vote->note, place)))
            return level + 1;
        if (g_str_equal(place_function_name(place_of(vote->replay->snapshot.modules, place)),
                        "main"))
            return level + 2;
    }
    return SIZE_MAX;
}

static size_t frames_shared(const struct answer *a, const struct answer *b)
{
    size_t level = 0;
    while (level < a->depth && level < b->depth && a->pcs[level] == b->pcs[level])
        level++;
    return level;
}

static bool is_same(const struct answer *answer, const struct answer *model, size_t extent)
{
    return answer->end < WALK_HANG &&
           frames_shared(answer, model) >= MIN(extent, MAX(answer->depth, model->depth));
}

static void compare_answers(struct vote *vote, struct answer *answers, const GPtrArray *columns)
{
    const struct snapshot *snapshot = &vote->replay->snapshot;
    if (!can_be_unwound(snapshot) ||
        (vote->missing = note_missing_at(vote->note, snapshot_pc(snapshot))))
        return;
    int winner = prevailing_column(snapshot->modules, columns, answers);
    if (winner < 0)
        return;
    vote->prevailing = &answers[winner];
    size_t extent = extent_of(vote, vote->prevailing, &vote->missing);
    for (unsigned i = 0; i < columns->len; i++) {
        answers[i].shared = frames_shared(&answers[i], vote->prevailing);
        answers[i].agrees = is_same(&answers[i], vote->prevailing, extent);
        struct walk own = answer_walk(&answers[i]), prevailing = answer_walk(vote->prevailing);
        answers[i].kind = classify_mismatch(own.end, walk_rest(&own, answers[i].shared, 0),
                                            walk_rest(&prevailing, answers[i].shared, 0));
    }
}

static bool vote_on_each(const GArray *all_walks, const GPtrArray *columns, struct replay *replay,
                         vote_visitor *visit, void *data, GError **error)
{
    g_autofree struct answer *answers = g_new(struct answer, columns->len);
    GError *cause = NULL;
    while (replay_next(replay, &cause)) {
        for (unsigned i = 0; i < columns->len; i++) {
            const struct column_walks *walks = &g_array_index(all_walks, struct column_walks, i);
            answers[i] = g_array_index(walks->answers, struct answer, replay->done - 1);
            answers[i].pcs = &g_array_index(walks->pcs, uint64_t, answers[i].shared);
            answers[i].shared = 0;
        }
        g_autoptr(note) note = note_of(replay);
        struct vote vote = {.replay = replay, .note = note, .answers = answers};
        compare_answers(&vote, answers, columns);
        visit(data, &vote);
    }
    return pass_on(error, cause);
}

struct walk_task {
    const struct arch *arch;
    const struct batch *batch;
    const struct walk_options *options;
};

static void walk_column(void *task, void *shared)
{
    struct column_walks *walks = task;
    const struct walk_task *walk_task = shared;
    walk_batch(walks->column, walk_task->arch, walk_task->batch, walk_task->options, take_walk,
               walks, &walks->error);
}

bool vote_on_batch(const struct judge_options *options, const struct arch *arch,
                   const struct batch *batch, vote_visitor *visit, void *data, GError **error)
{
    const GPtrArray *columns = options->columns;
    g_autoptr(GArray) all_walks = g_array_new(false, true, sizeof(struct column_walks));
    g_array_set_clear_func(g_array_set_size(all_walks, columns->len), column_walks_clear);
    struct column_walks *all = (struct column_walks *)all_walks->data;
    struct walk_task walk_task = {arch, batch, &options->walk};
    GThreadPool *pool = g_thread_pool_new(walk_column, &walk_task, options->jobs, false, NULL);
    for (unsigned i = 0; i < columns->len; i++) {
        all[i] = (struct column_walks){
            columns->pdata[i], NULL,
            g_array_sized_new(false, false, sizeof(uint64_t), batch->count + 1),
            g_array_set_size(g_array_new(false, true, sizeof(struct answer)), batch->count)};
        g_thread_pool_push(pool, &all[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (unsigned i = 0; i < columns->len; i++)
        if (!pass_on(error, g_steal_pointer(&all[i].error)))
            return false;
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    return vote_on_each(all_walks, columns, &replay, visit, data, error);
}
