#include "harness/judge/panel.h"

#include "harness/import/note.h"

/* Where two libraries stop for want of tables and go on when helped, the helped ones prevail. */
#define RAW_VOTE 2
#define ASSISTED_VOTE 3

/* One unwinder's walks of a batch. */
struct testimony {
    const struct unwinder *unwinder;
    GError *error;
    GArray *pcs;
    GArray *opinions; /* by the snapshot's index; `shared` holds where its pcs start */
};

static void testimony_clear(void *argument)
{
    struct testimony *testimony = argument;
    g_clear_error(&testimony->error);
    g_array_unref(testimony->pcs);
    g_array_unref(testimony->opinions);
}

static bool take_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct testimony *testimony = argument;
    int index = replay->snapshot.arch->pc;
    size_t depth = walk->depth;
    /* Some report the zero that marks the end of a stack, and some don't. */
    if (depth > 1 && !walk_register(walk, depth - 1, index))
        depth--;
    g_array_index(testimony->opinions, struct opinion, replay->done - 1) =
        (struct opinion){.depth = depth, .end = walk->end, .shared = testimony->pcs->len};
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
static size_t extent_of(const struct hearing *hearing, const struct opinion *opinion,
                        const char **missing)
{
    for (size_t level = 0; level < opinion->depth; level++) {
        uint64_t place = frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED, opinion->pcs[level]);
        if ((*missing = note_missing_at(hearing->note, place)))
            return level + 1;
        if (g_str_equal(place_function_name(place_of(hearing->replay->snapshot.modules, place)),
                        "main"))
            return level + 2;
    }
    return SIZE_MAX;
}

static size_t frames_shared(const struct opinion *a, const struct opinion *b)
{
    size_t level = 0;
    while (level < a->depth && level < b->depth && a->pcs[level] == b->pcs[level])
        level++;
    return level;
}

static bool is_same(const struct opinion *opinion, const struct opinion *model, size_t extent)
{
    return opinion->end < WALK_HANG &&
           frames_shared(opinion, model) >= MIN(extent, MAX(opinion->depth, model->depth));
}

static bool same_pc(const struct opinion *a, size_t level, const struct opinion *b, size_t b_level)
{
    return level < a->depth && b_level < b->depth && a->pcs[level] == b->pcs[b_level];
}

static enum mismatch_kind kind_of(const struct opinion *opinion, const struct opinion *prevailing)
{
    size_t level = opinion->shared;
    if (opinion->end >= WALK_HANG)
        return opinion->end == WALK_CRASH ? KIND_CRASH : KIND_HANG;
    if (level == opinion->depth)
        return KIND_TRUNCATED;
    if (same_pc(opinion, level, prevailing, level + 1))
        return KIND_MISSING_FRAME;
    return level == prevailing->depth || same_pc(opinion, level + 1, prevailing, level)
               ? KIND_EXTRA_FRAME
               : KIND_WRONG_FRAME;
}

static unsigned vote_of(const struct unwinder *unwinder)
{
    return !(unwinder->traits & USES_DWARF) ? 0 : unwinder->assisted ? ASSISTED_VOTE : RAW_VOTE;
}

/* The longer chain wins a tie. Sets `extent` to the winner's. */
static void elect(struct hearing *hearing, const GPtrArray *unwinders, size_t *extent)
{
    const struct opinion *opinions = hearing->opinions;
    unsigned most = 0;
    for (unsigned i = 0; i < unwinders->len; i++) {
        if (!vote_of(unwinders->pdata[i]))
            continue;
        const char *missing = NULL;
        size_t own = extent_of(hearing, &opinions[i], &missing);
        unsigned votes = 0;
        for (unsigned j = 0; j < unwinders->len; j++)
            votes += is_same(&opinions[j], &opinions[i], own) ? vote_of(unwinders->pdata[j]) : 0;
        if (!hearing->prevailing || votes > most ||
            (votes == most && opinions[i].depth > hearing->prevailing->depth)) {
            hearing->prevailing = &opinions[i];
            hearing->missing = missing;
            *extent = own;
            most = votes;
        }
    }
}

static void deliberate(struct hearing *hearing, struct opinion *opinions,
                       const GPtrArray *unwinders)
{
    const struct snapshot *snapshot = &hearing->replay->snapshot;
    size_t extent = 0;
    if (!can_be_unwound(snapshot) ||
        (hearing->missing = note_missing_at(hearing->note, snapshot_pc(snapshot))))
        return;
    elect(hearing, unwinders, &extent);
    for (unsigned i = 0; hearing->prevailing && i < unwinders->len; i++) {
        opinions[i].shared = frames_shared(&opinions[i], hearing->prevailing);
        opinions[i].agrees = is_same(&opinions[i], hearing->prevailing, extent);
        opinions[i].kind = kind_of(&opinions[i], hearing->prevailing);
    }
}

static bool hear_all(const GArray *testimonies, const GPtrArray *unwinders, struct replay *replay,
                     hearing_visitor *visit, void *data, GError **error)
{
    g_autofree struct opinion *opinions = g_new(struct opinion, unwinders->len);
    GError *cause = NULL;
    while (replay_next(replay, &cause)) {
        for (unsigned i = 0; i < unwinders->len; i++) {
            const struct testimony *testimony = &g_array_index(testimonies, struct testimony, i);
            opinions[i] = g_array_index(testimony->opinions, struct opinion, replay->done - 1);
            opinions[i].pcs = &g_array_index(testimony->pcs, uint64_t, opinions[i].shared);
            opinions[i].shared = 0;
        }
        json_auto_t *note = note_of(replay);
        struct hearing hearing = {.replay = replay, .note = note, .opinions = opinions};
        deliberate(&hearing, opinions, unwinders);
        visit(data, &hearing);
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
    walk_batch(testimony->unwinder, summons->arch, summons->batch, summons->options, take_walk,
               testimony, &testimony->error);
}

bool panel_hear_batch(const struct judge_options *options, const struct arch *arch,
                      const struct batch *batch, hearing_visitor *visit, void *data, GError **error)
{
    const GPtrArray *unwinders = options->unwinders;
    g_autoptr(GArray) testimonies = g_array_new(false, true, sizeof(struct testimony));
    g_array_set_clear_func(g_array_set_size(testimonies, unwinders->len), testimony_clear);
    struct testimony *all = (struct testimony *)testimonies->data;
    struct summons summons = {arch, batch, &options->walk};
    GThreadPool *pool = g_thread_pool_new(testify, &summons, options->jobs, false, NULL);
    for (unsigned i = 0; i < unwinders->len; i++) {
        all[i] = (struct testimony){
            unwinders->pdata[i], NULL,
            g_array_sized_new(false, false, sizeof(uint64_t), batch->count + 1),
            g_array_set_size(g_array_new(false, true, sizeof(struct opinion)), batch->count)};
        g_thread_pool_push(pool, &all[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (unsigned i = 0; i < unwinders->len; i++) {
        if (all[i].error) {
            g_propagate_error(error, g_steal_pointer(&all[i].error));
            return false;
        }
    }
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    return hear_all(testimonies, unwinders, &replay, visit, data, error);
}
