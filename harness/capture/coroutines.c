/*
 * A switch of context doesn't name the coroutine that it resumes: swapcontext() only loads an sp
 * and jumps. The rule: a suspended chain is known by the pc and sp of its innermost caller, or,
 * since longjmp() resumes an outer frame, by having the frame that lies nearest below the new sp.
 */
#include "harness/capture/coroutines.h"

void coroutines_init(struct coroutines *all, const struct arch *arch)
{
    all->arch = arch;
    all->by_sp = g_hash_table_new_full(NULL, NULL, NULL, chain_free);
    g_mutex_init(&all->lock);
}

void coroutines_clear(struct coroutines *all)
{
    g_hash_table_unref(all->by_sp);
    g_mutex_clear(&all->lock);
}

void coroutines_suspend(struct coroutines *all, struct chain *chain)
{
    if (chain->depth == 0)
        return chain_free(chain);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    g_hash_table_insert(all->by_sp,
                        GSIZE_TO_POINTER(chain_top(chain)->caller.registers[all->arch->sp]), chain);
}

struct chain *coroutines_take(struct coroutines *all, uint64_t pc, uint64_t sp)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    struct chain *chain = g_hash_table_lookup(all->by_sp, GSIZE_TO_POINTER(sp));
    if (!chain || chain_top(chain)->caller.registers[all->arch->pc] != pc)
        return NULL;
    g_hash_table_steal(all->by_sp, GSIZE_TO_POINTER(sp));
    return chain;
}

struct chain *coroutines_take_nearest(struct coroutines *all, uint64_t sp, uint64_t distance,
                                      size_t *depth)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    GHashTableIter iterator;
    void *key, *chain, *nearest_key = NULL, *nearest = NULL;
    g_hash_table_iter_init(&iterator, all->by_sp);
    while (distance && g_hash_table_iter_next(&iterator, &key, &chain)) {
        size_t found;
        uint64_t apart;
        if (chain_find_sp(chain, all->arch->sp, sp, &found, &apart) && apart < distance) {
            distance = apart;
            *depth = found;
            nearest_key = key;
            nearest = chain;
        }
    }
    if (nearest)
        g_hash_table_steal(all->by_sp, nearest_key);
    return nearest;
}

static gboolean starts_at(void *key, void *value, void *top)
{
    const struct chain *chain = value;
    (void)key;
    return g_array_index(chain->stacks, struct stack, 0).top == *(uint64_t *)top;
}

void coroutines_forget(struct coroutines *all, uint64_t top)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&all->lock);
    g_hash_table_foreach_remove(all->by_sp, starts_at, &top);
}
