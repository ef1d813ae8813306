#include "harness/judge/vote.h"

#include "harness/recording/note.h"

/* Where two libraries stop for want of tables and go on when helped, the helped ones prevail. */
#define RAW_VOTE 2
#define ASSISTED_VOTE 3

/* One unwinder's walks of a batch. */
struct testimony {
    const struct column *column;
    GError *error;
    GArray *pcs;
    GArray *answers; /* by the snapshot's index; `shared` holds where its pcs start */
};

static void testimony_clear(void *argument)
{
    struct testimony *testimony = argument;
    g_clear_error(&testimony->error);
    g_array_unref(testimony->pcs);
    g_array_unref(testimony->answers);
}

static bool take_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct testimony *testimony = argument;
    int index = replay->snapshot.arch->pc;
    size_t depth = walk->depth;
    /* Some report the zero that marks the end of a stack, and some don't. */
    if (depth > 1 && !walk_register(walk, depth - 1, index))
        depth--;
    g_array_index(testimony->answers, struct answer, replay->done - 1) =
        (struct answer){.depth = depth, .end = walk->end, .shared = testimony->pcs->len};
    for (size_t level = 0; level < depth; level++) {
        uint64_t pc = walk_register(walk, level, index);
        g_array_append_val(testimony->pcs, pc);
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

static bool same_pc(const struct answer *a, size_t level, const struct answer *b, size_t b_level)
{
    return level < a->depth && b_level < b->depth && a->pcs[level] == b->pcs[b_level];
}

static enum mismatch_kind kind_of(const struct answer *answer, const struct answer *prevailing)
{
    size_t level = answer->shared;
    if (answer->end >= WALK_HANG)
        return answer->end == WALK_CRASH ? KIND_CRASH : KIND_HANG;
    if (level == answer->depth)
        return KIND_TRUNCATED;
    if (same_pc(answer, level, prevailing, level + 1))
        return KIND_MISSING_FRAME;
    return level == prevailing->depth || same_pc(answer, level + 1, prevailing, level)
               ? KIND_EXTRA_FRAME
               : KIND_WRONG_FRAME;
}

static unsigned vote_of(const struct column *column)
{
    return !(column->traits & USES_DWARF) ? 0 : column->assisted ? ASSISTED_VOTE : RAW_VOTE;
}

/* The longer chain wins a tie. Sets `extent` to the winner's. */
static void elect(struct vote *vote, const GPtrArray *columns, size_t *extent)
{
    const struct answer *answers = vote->answers;
    unsigned most = 0;
    for (unsigned i = 0; i < columns->len; i++) {
        if (!vote_of(columns->pdata[i]))
            continue;
        const char *missing = NULL;
        size_t own = extent_of(vote, &answers[i], &missing);
        unsigned votes = 0;
        for (unsigned j = 0; j < columns->len; j++)
            votes += is_same(&answers[j], &answers[i], own) ? vote_of(columns->pdata[j]) : 0;
        if (!vote->prevailing || votes > most ||
            (votes == most && answers[i].depth > vote->prevailing->depth)) {
            vote->prevailing = &answers[i];
            vote->missing = missing;
            *extent = own;
            most = votes;
        }
    }
}

static void deliberate(struct vote *vote, struct answer *answers, const GPtrArray *columns)
{
    const struct snapshot *snapshot = &vote->replay->snapshot;
    size_t extent = 0;
    if (!can_be_unwound(snapshot) ||
        (vote->missing = note_missing_at(vote->note, snapshot_pc(snapshot))))
        return;
    elect(vote, columns, &extent);
    for (unsigned i = 0; vote->prevailing && i < columns->len; i++) {
        answers[i].shared = frames_shared(&answers[i], vote->prevailing);
        answers[i].agrees = is_same(&answers[i], vote->prevailing, extent);
        answers[i].kind = kind_of(&answers[i], vote->prevailing);
    }
}

static bool hear_all(const GArray *testimonies, const GPtrArray *columns, struct replay *replay,
                     vote_visitor *visit, void *data, GError **error)
{
    g_autofree struct answer *answers = g_new(struct answer, columns->len);
    GError *cause = NULL;
    while (replay_next(replay, &cause)) {
        for (unsigned i = 0; i < columns->len; i++) {
            const struct testimony *testimony = &g_array_index(testimonies, struct testimony, i);
            answers[i] = g_array_index(testimony->answers, struct answer, replay->done - 1);
            answers[i].pcs = &g_array_index(testimony->pcs, uint64_t, answers[i].shared);
            answers[i].shared = 0;
        }
        g_autoptr(note) note = note_of(replay);
        struct vote vote = {.replay = replay, .note = note, .answers = answers};
        deliberate(&vote, answers, columns);
        visit(data, &vote);
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

struct summons {
    const struct arch *arch;
    const struct batch *batch;
    const struct walk_options *options;
};

static void testify(void *task, void *shared)
{
    struct testimony *testimony = task;
    const struct summons *summons = shared;
    walk_batch(testimony->column, summons->arch, summons->batch, summons->options, take_walk,
               testimony, &testimony->error);
}

bool vote_on_batch(const struct judge_options *options, const struct arch *arch,
                   const struct batch *batch, vote_visitor *visit, void *data, GError **error)
{
    const GPtrArray *columns = options->columns;
    g_autoptr(GArray) testimonies = g_array_new(false, true, sizeof(struct testimony));
    g_array_set_clear_func(g_array_set_size(testimonies, columns->len), testimony_clear);
    struct testimony *all = (struct testimony *)testimonies->data;
    struct summons summons = {arch, batch, &options->walk};
    GThreadPool *pool = g_thread_pool_new(testify, &summons, options->jobs, false, NULL);
    for (unsigned i = 0; i < columns->len; i++) {
        all[i] = (struct testimony){
            columns->pdata[i], NULL,
            g_array_sized_new(false, false, sizeof(uint64_t), batch->count + 1),
            g_array_set_size(g_array_new(false, true, sizeof(struct answer)), batch->count)};
        g_thread_pool_push(pool, &all[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (unsigned i = 0; i < columns->len; i++) {
        if (all[i].error) {
            g_propagate_error(error, g_steal_pointer(&all[i].error));
            return false;
        }
    }
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    return hear_all(testimonies, columns, &replay, visit, data, error);
}
