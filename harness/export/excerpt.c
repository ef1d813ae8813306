#include "harness/export/excerpt.h"

/* An unwinder that doesn't repeat itself would otherwise be given every snapshot, one by one. */
#define MAX_HISTORY 32

struct excerpt *excerpt_new(const struct replay *last)
{
    struct excerpt *excerpt =
        NEW(struct excerpt, last, g_array_new(false, false, sizeof(uint32_t)), g_ptr_array_new());
    FOR_EACH (const struct module, module, last->snapshot.modules)
        if (!g_ptr_array_find(excerpt->files, module->file, NULL))
            g_ptr_array_add(excerpt->files, module->file);
    return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
    g_array_unref(excerpt->earlier);
    g_ptr_array_unref(excerpt->files);
    g_free(excerpt);
}

GArray *excerpt_modules(const struct excerpt *excerpt)
{
    GArray *kept = g_array_new(false, false, sizeof(struct module));
    FOR_EACH (const struct module, module, excerpt->last->snapshot.modules)
        if (g_ptr_array_find(excerpt->files, module->file, NULL))
            g_array_append_vals(kept, module, 1);
    return kept;
}

GArray *excerpt_earlier_numbers(const struct excerpt *excerpt)
{
    GArray *numbers = g_array_new(false, false, sizeof(uint64_t));
    FOR_EACH (const uint32_t, index, excerpt->earlier)
        g_array_append_vals(numbers, &(uint64_t){excerpt->last->batch->first + *index}, 1);
    return numbers;
}

/* Each frame gets an id of its own. A reason for not judging goes on one more, which is no frame.
 */
static void encode_truth(struct encoder *encoder, const struct truth *truth)
{
    bool amended = truth->unjudged && truth->unjudged != UNJUDGED_SWITCH;
    encode_chain(encoder, 0, truth->frames->len + amended, truth->outside, truth->whole);
    for (unsigned i = 0; i < truth->frames->len; i++) {
        struct amendment amendment = g_array_index(truth->amendments, struct amendment, i);
        amendment.id = encoder->last_id + 1;
        encode_frame(encoder, &g_array_index(truth->frames, struct frame, i), &amendment);
    }
    if (amended)
        encode_frame(encoder, &encoder->last,
                     &(struct amendment){encoder->last_id + 1, NOT_A_FRAME, truth->unjudged,
                                         .instruction = truth->lost_at});
    else if (truth->unjudged)
        encode_unjudged(encoder, encoder->count - 1);
}

static void encode_whole(struct encoder *encoder, const struct replay *replay)
{
    const struct truth *truth = &replay->truth;
    encode_visible_memory(encoder, &replay->snapshot);
    if (replay->note)
        encode_note(encoder, replay->note);
    if (replay->at_syscall)
        encode_syscall(encoder);
    encode_snapshot(encoder, &replay->snapshot.frame, ALL_REGISTERS);
    if (replay->has_result)
        encode_result(encoder, replay->result);
    if (replay->batch->truth)
        encode_truth(encoder, truth);
}

bool excerpt_for_each(const struct excerpt *excerpt, excerpt_visitor *visit, void *data,
                      GError **error)
{
    g_auto(replay) replay;
    replay_init(&replay, excerpt->last->snapshot.arch, excerpt->last->batch);
    FOR_EACH (const uint32_t, kept, excerpt->earlier) {
        while (replay.done <= *kept)
            if (!replay_next(&replay, error))
                return false;
        if (!visit(data, &replay, error))
            return false;
    }
    return visit(data, excerpt->last, error);
}

static bool encode_next(void *argument, const struct replay *replay, GError **error)
{
    struct encoder *encoder = argument;
    if (encoder->snapshots->len + encoder->chains->len > MAX_CHUNK_SIZE / 2)
        return fail(error, STATUS_BAD_INPUT,
                    "the snapshots that fill the unwinder's caches are too large to single "
                    "out; `check --save` keeps them all");
    encode_whole(encoder, replay);
    return true;
}

bool excerpt_encode(const struct excerpt *excerpt, struct encoder *encoder, GError **error)
{
    encode_kept_modules(encoder, excerpt->last->snapshot.modules, excerpt->files);
    return excerpt_for_each(excerpt, encode_next, encoder, error);
}

/* The walk has the same pcs as the attempt's. */
static bool has_same_flaws(const struct walk *walk, const struct attempt *attempt)
{
    FOR_EACH (const struct verdict, flaw, attempt->exact ? attempt->faults : NULL) {
        size_t level = flaw->culprit + 1;
        if (flaw->kind == KIND_WRONG_MARK &&
            walk_mark(walk, flaw->shown) != walk_mark(&attempt->walk, flaw->shown))
            return false;
        FOR_EACH_REGISTER (
            index, level < walk->depth ? flaw->needed & walk_valid(&attempt->walk, level) : 0)
            if (walk_register(walk, level, index) != walk_register(&attempt->walk, level, index))
                return false;
    }
    return true;
}

bool excerpt_reproduces(const struct excerpt *excerpt, const struct attempt *attempt,
                        const struct walk_options *options, bool *reproduces, GError **error)
{
    const struct arch *arch = excerpt->last->snapshot.arch;
    /* A row's verdict owes nothing to earlier snapshots. */
    if ((*reproduces = attempt->column->origin == ORIGIN_JUDGE))
        return true;
    struct encoder encoder;
    encoder_init(&encoder, arch);
    bool encoded = excerpt_encode(excerpt, &encoder, error);
    g_autoptr(GBytes) snapshots = g_bytes_new(encoder.snapshots->str, encoder.snapshots->len);
    /* Of a library with two ways to walk, the truth decides which walk is in question. */
    const struct batch *whole = excerpt->last->batch;
    g_autoptr(GBytes) truth =
        encoded && whole->truth && attempt->column->in_process ? encoder_truth(&encoder) : NULL;
    struct batch batch = {.count = encoder.count,
                          .signer = whole->signer,
                          .snapshots = snapshots,
                          .truth = truth,
                          .files = excerpt->files};
    encoder_clear(&encoder);
    g_autoptr(attempt) again =
        encoded ? attempt_unjudged(attempt->column, arch, &batch, batch.count - 1, options, error)
                : NULL;
    *reproduces = again && again->walk.end == attempt->walk.end &&
                  walks_agree(arch, &again->walk, &attempt->walk) &&
                  has_same_flaws(&again->walk, attempt);
    return again;
}

/* Caches are emptied when the modules change, so nothing before that can matter. */
static uint32_t start_of_history(const struct replay *last)
{
    g_auto(replay) replay;
    uint32_t start = 0;
    replay_init(&replay, last->snapshot.arch, last->batch);
    while (replay.done < last->done && replay_next(&replay, NULL))
        if (replay.modules_changed)
            start = replay.done - 1;
    return start;
}

DEFINE_ORDER(by_index, uint32_t, *item)

/* Tries the excerpt with the snapshots from `start` up to `end` as well. */
static bool try_with(const struct excerpt *excerpt, uint32_t start, uint32_t end,
                     const struct attempt *attempt, const struct walk_options *options,
                     bool *reproduces, GError **error)
{
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = start; index < end; index++)
        g_array_append_val(earlier, index);
    FOR_EACH (const uint32_t, kept, excerpt->earlier)
        if (*kept >= end)
            g_array_append_val(earlier, *kept);
    struct excerpt trial = {excerpt->last, earlier, excerpt->files};
    return excerpt_reproduces(&trial, attempt, options, reproduces, error);
}

/*
 * The whole history reproduces the walk. Bisection finds its shortest beginning that still does,
 * whose last snapshot is therefore needed, and the search goes on among those before it.
 */
bool excerpt_add_history(struct excerpt *excerpt, const struct attempt *attempt,
                         const struct walk_options *options, GError **error)
{
    uint32_t start = start_of_history(excerpt->last), enough = excerpt->last->done - 1;
    bool reproduces;
    for (int round = 0; round < MAX_HISTORY; round++, enough--) {
        if (!excerpt_reproduces(excerpt, attempt, options, &reproduces, error))
            return false;
        if (reproduces || enough == start)
            return true;
        for (uint32_t too_few = start; enough - too_few > 1;) {
            uint32_t middle = too_few + (enough - too_few) / 2;
            if (!try_with(excerpt, start, middle, attempt, options, &reproduces, error))
                return false;
            *(reproduces ? &enough : &too_few) = middle;
        }
        uint32_t needed = enough - 1;
        if (!g_array_binary_search(excerpt->earlier, &needed, by_index, NULL))
            g_array_sort(g_array_append_val(excerpt->earlier, needed), by_index);
    }
    return true;
}
