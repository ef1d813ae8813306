/*
 * A switch of context doesn't name the coroutine that it resumes: swapcontext() only loads an sp
 * and jumps. The rule: a suspended chain is known by the pc and sp of its innermost caller, or,
 * since longjmp() resumes an outer frame, by having the frame that lies nearest below the new sp.
 * Either way the stack must hold its return addresses, which also finds a stack that was moved.
 *
 * Nothing says that a coroutine has ended. So when a stack is used again, the chains that were on
 * it are kept, in case their bytes are copied back, but only up to a fixed total.
 */
#include "harness/capture/coroutines.h"

#include "harness/capture/rules.h"

#define MAX_DISPLACED_ACTIVATIONS 32768

struct search {
    const struct guest *guest;
    const struct frame *now;
    bool moved;
    struct chain *best;
    unsigned misses;
};

void coroutines_init(struct coroutines *all, const struct guest *guest)
{
    *all = (struct coroutines){guest, .by_sp = g_hash_table_new_full(NULL, NULL, NULL, chain_free)};
    all->displaced_counts = g_hash_table_new(NULL, NULL);
    g_mutex_init(&all->lock);
}

void coroutines_clear(struct coroutines *all)
{
    g_hash_table_unref(all->by_sp);
    g_queue_clear_full(&all->displaced, chain_free);
    g_hash_table_unref(all->displaced_counts);
    g_mutex_clear(&all->lock);
}

static void *key_at(const struct coroutines *all, const struct chain *chain, size_t depth)
{
    return GSIZE_TO_POINTER(chain->activations[depth - 1].caller.registers[all->guest->arch->sp]);
}

static void *count_key(const struct coroutines *all, const struct frame *frame, bool any_sp)
{
    const struct arch *arch = all->guest->arch;
    return GSIZE_TO_POINTER(frame->registers[arch->pc] +
                            (any_sp ? 0 : 31 * frame->registers[arch->sp]));
}

static void count_displaced(struct coroutines *all, const struct chain *chain, int change)
{
    all->displaced_size += change * chain->depth;
    for (int any_sp = 0; any_sp < 2; any_sp++) {
        void *key = count_key(all, &chain->activations[chain->depth - 1].caller, any_sp);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(all->displaced_counts, key)) + change;
        if (count)
            g_hash_table_insert(all->displaced_counts, key, GINT_TO_POINTER(count));
        else
            g_hash_table_remove(all->displaced_counts, key);
    }
}

static struct chain *take_out(struct coroutines *all, struct chain *chain)
{
    if (chain && g_hash_table_lookup(all->by_sp, key_at(all, chain, chain->depth)) == chain)
        g_hash_table_steal(all->by_sp, key_at(all, chain, chain->depth));
    else if (chain && g_queue_remove(&all->displaced, chain))
        count_displaced(all, chain, -1);
    return chain;
}

/* A chain whose outer part has a copy was a scheduler's, and the copy is what may be resumed. */
static void displace(struct coroutines *all, struct chain *chain)
{
    if (chain->copied_depth || !RULE("shared-stack"))
        return chain_free(chain);
    chain->capacity = chain->depth;
    chain->activations = g_renew(struct activation, chain->activations, chain->capacity);
    g_queue_push_head(&all->displaced, chain);
    count_displaced(all, chain, 1);
    while (all->displaced_size > MAX_DISPLACED_ACTIVATIONS) {
        struct chain *oldest = g_queue_pop_tail(&all->displaced);
        count_displaced(all, oldest, -1);
        chain_free(oldest);
    }
}

uint64_t coroutines_suspend(struct coroutines *all, struct chain *chain)
{
    if (chain->depth == 0) {
        chain_free(chain);
        return 0;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    void *key = key_at(all, chain, chain->depth);
    struct chain *earlier = take_out(all, g_hash_table_lookup(all->by_sp, key));
    if (earlier)
        displace(all, earlier);
    g_hash_table_insert(all->by_sp, key, chain);
    return chain->ticket = ++all->last_ticket;
}

static struct chain *find_copy(const struct coroutines *all, const struct chain *chain)
{
    struct chain *copy = g_hash_table_lookup(all->by_sp, key_at(all, chain, chain->copied_depth));
    return copy && copy->ticket == chain->copy_ticket ? copy : NULL;
}

bool coroutines_hold_copy(struct coroutines *all, const struct chain *chain)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    return find_copy(all, chain);
}

void coroutines_drop_copy(struct coroutines *all, const struct chain *chain)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    if (find_copy(all, chain))
        g_hash_table_remove(all->by_sp, key_at(all, chain, chain->copied_depth));
}

/* Returns true once no other chain can fit better. */
static bool consider(struct search *search, struct chain *chain)
{
    const struct arch *arch = search->guest->arch;
    const uint64_t *own = chain->activations[chain->depth - 1].caller.registers;
    const uint64_t *now = search->now->registers;
    uint64_t distance = now[arch->sp] - own[arch->sp];
    if (own[arch->pc] != now[arch->pc] || (distance != 0) != search->moved)
        return false;
    struct fit fit = chain_fit(chain, search->guest, chain->depth - 1, distance, search->now);
    if (!fit.possible || (distance && !fit.proofs) ||
        (search->best && fit.misses >= search->misses))
        return false;
    search->best = chain;
    search->misses = fit.misses;
    return fit.misses == 0;
}

static struct chain *take_best(struct coroutines *all, struct search *search, bool found)
{
    if (!g_hash_table_contains(all->displaced_counts, count_key(all, search->now, search->moved)))
        return take_out(all, search->best);
    for (GList *link = all->displaced.head; link && !found; link = link->next)
        found = consider(search, link->data);
    return take_out(all, search->best);
}

struct chain *coroutines_take(struct coroutines *all, const struct frame *now)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    struct search search = {all->guest, now, .moved = false};
    struct chain *newest =
        g_hash_table_lookup(all->by_sp, GSIZE_TO_POINTER(now->registers[all->guest->arch->sp]));
    return take_best(all, &search, newest && consider(&search, newest));
}

struct chain *coroutines_take_moved(struct coroutines *all, const struct frame *now)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    struct search search = {all->guest, now, .moved = true};
    GHashTableIter iterator;
    void *chain;
    bool found = false;
    g_hash_table_iter_init(&iterator, all->by_sp);
    while (!found && g_hash_table_iter_next(&iterator, NULL, &chain))
        found = consider(&search, chain);
    return take_best(all, &search, found);
}

struct chain *coroutines_take_nearest(struct coroutines *all, const struct frame *now,
                                      uint64_t distance, size_t *depth)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    int sp = all->guest->arch->sp;
    GHashTableIter iterator;
    void *chain, *nearest = NULL;
    g_hash_table_iter_init(&iterator, all->by_sp);
    while (distance && g_hash_table_iter_next(&iterator, NULL, &chain)) {
        size_t found;
        uint64_t apart;
        if (chain_find_sp(chain, sp, now->registers[sp], &found, &apart) && apart < distance &&
            chain_fit(chain, all->guest, found, 0, now).possible) {
            distance = apart;
            *depth = found;
            nearest = chain;
        }
    }
    return take_out(all, nearest);
}
