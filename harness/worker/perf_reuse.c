/*
 * perf can't be stopped in mid-walk, but it can be asked less. Its library's walks say which
 * snapshots are alike. One run of perf, with a low --max-stack, gives the head of each sort, and
 * another gives one whole chain for each tail. Where that isn't the library's chain or the start of
 * it, a third asks about every such snapshot.
 *
 * Nothing is reused if perf dies, or might misplace a module, which would change its later chains.
 */
#include "harness/worker/perf_batch.h"

struct vetting {
    struct perf_batch *work;
    const struct repeats *repeats;
};

static size_t frames_in_common(int pc, const struct walk *one, const struct walk *other)
{
    size_t level = 0;
    while (level < MIN(one->depth, other->depth) &&
           walk_register(one, level, pc) == walk_register(other, level, pc))
        level++;
    return level;
}

static bool misplaces_nothing(const struct snapshot *snapshot, const struct walk *walk,
                              size_t count)
{
    struct span unused;
    for (size_t level = 0; level < count; level++)
        if (perf_misplaces(snapshot, place_in(snapshot->arch, walk, level), &unused))
            return false;
    return true;
}

/* These three visitors return false at a snapshot which shows that no chain can be reused. */
static bool vet_library(void *argument, const struct replay *replay, const struct walk *alone)
{
    return !uses_libdw(argument) ||
           misplaces_nothing(&replay->snapshot, alone, alone->depth - alone->shared);
}

/* There is a chain for each of the firsts. */
static bool vet_first(void *argument, const struct replay *replay, const struct walk *alone)
{
    const struct vetting *vetting = argument;
    struct perf_batch *work = vetting->work;
    uint32_t index = replay->done - 1;
    uint32_t model = g_array_index(vetting->repeats->models, uint32_t, index);
    if (g_array_index(vetting->repeats->firsts, uint32_t, model) != index)
        return true;
    struct chain *chain = chain_at(work->chains, model);
    struct walk walk = walk_of_chain(work, chain);
    int pc = work->arch->pc;
    size_t level = frames_in_common(pc, &walk, alone);
    /* perf's guesses after an address that still has its signature are never judged. */
    chain->strays = level < walk.depth &&
                    (level == alone->depth || frame_strip(work->arch, &replay->snapshot.frame,
                                                          walk_register(&walk, level, pc)) !=
                                                  walk_register(alone, level, pc));
    chain->goes_on = !chain->strays && walk.depth >= HEAD_FRAMES && level >= HEAD_FRAMES - 1;
    return walk.end == WALK_OUTERMOST;
}

/* There is a chain for each snapshot. */
static bool vet_stray(void *argument, const struct replay *replay,
                      G_GNUC_UNUSED const struct walk *alone)
{
    struct perf_batch *work = argument;
    const struct chain *chain = chain_at(work->chains, replay->done - 1);
    if (!chain->strays)
        return true;
    struct walk walk = walk_of_chain(work, chain);
    return walk.end == WALK_OUTERMOST &&
           (!uses_libdw(work) || misplaces_nothing(&replay->snapshot, &walk, walk.depth));
}

/* A chain with no frames is one that perf dropped for what it met in the tail. */
static struct chain join_chains(GArray *pcs, const struct chain *head, const struct chain *tail)
{
    struct chain chain = {pcs->len, tail->depth, .end = tail->end};
    g_array_set_size(pcs, pcs->len + tail->depth);
    uint64_t *all = (uint64_t *)pcs->data;
    for (unsigned level = 0; level < tail->depth; level++)
        all[chain.first + level] = all[(level < HEAD_FRAMES ? head : tail)->first + level];
    return chain;
}

/* Gives each of the firsts a chain. */
static bool ask_heads_and_tails(struct perf_batch *work, const struct repeats *repeats)
{
    if (!perf_ask(work, repeats->firsts, HEAD_FRAMES, NULL) ||
        !repeats_visit(repeats, vet_first, &(struct vetting){work, repeats}))
        return false;
    g_autoptr(GArray) heads = g_array_copy(work->chains);
    g_autoptr(GArray) asked = g_array_new(false, false, sizeof(uint32_t));
    g_autofree unsigned *places =
        g_new0(unsigned, heads->len + 1); /* in `asked`, by tail, from 1 */
    const uint32_t *tails = (const uint32_t *)repeats->tails->data;
    for (unsigned i = 0; i < heads->len; i++)
        if (chain_at(heads, i)->goes_on && !places[tails[i]])
            places[tails[i]] =
                g_array_append_val(asked, g_array_index(repeats->firsts, uint32_t, i))->len;
    if (!perf_ask(work, asked, 0, NULL))
        return false;
    for (unsigned i = 0; i < heads->len; i++) {
        struct chain *chain = chain_at(heads, i);
        if (chain->goes_on)
            *chain = join_chains(work->pcs, chain, chain_at(work->chains, places[tails[i]] - 1));
    }
    g_array_append_vals(g_array_set_size(work->chains, 0), heads->data, heads->len);
    return repeats_visit(repeats, vet_first, &(struct vetting){work, repeats});
}

/* Goes from a chain for each of the firsts to one for each snapshot. */
static bool ask_strays(struct perf_batch *work, const struct repeats *repeats)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct chain));
    g_autoptr(GArray) asked = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH (const uint32_t, model, repeats->models) {
        if (chain_at(work->chains, *model)->strays)
            g_array_append_val(asked, all->len);
        g_array_append_vals(all, chain_at(work->chains, *model), 1);
    }
    if (!perf_ask(work, asked, 0, NULL))
        return false;
    for (unsigned i = 0; i < asked->len; i++) {
        chain_at(work->chains, i)->strays = true;
        *chain_at(all, g_array_index(asked, uint32_t, i)) = *chain_at(work->chains, i);
    }
    g_array_append_vals(g_array_set_size(work->chains, 0), all->data, all->len);
    return !asked->len || repeats_visit(repeats, vet_stray, work);
}

bool perf_reuse_chains(struct perf_batch *work, const struct repeats *repeats)
{
    return repeats_visit(repeats, vet_library, work) && ask_heads_and_tails(work, repeats) &&
           ask_strays(work, repeats);
}
