/* The chains that no thread is running. Any thread may resume one. */
#pragma once

#include "harness/capture/chain.h"

struct coroutines {
    const struct arch *arch;
    GMutex lock;
    GHashTable *by_sp; /* that of the innermost caller */
};

void coroutines_init(struct coroutines *all, const struct arch *arch);
void coroutines_clear(struct coroutines *all);

/* Takes the chain over. */
void coroutines_suspend(struct coroutines *all, struct chain *chain);
/* Takes out the chain whose innermost caller resumes here, or returns NULL. */
struct chain *coroutines_take(struct coroutines *all, uint64_t pc, uint64_t sp);
/* Takes out the chain with a frame nearest below sp, if that is nearer than `distance`. */
struct chain *coroutines_take_nearest(struct coroutines *all, uint64_t sp, uint64_t distance,
                                      size_t *depth);
/* Drops the chains of a stack that is being used anew. */
void coroutines_forget(struct coroutines *all, uint64_t top);
