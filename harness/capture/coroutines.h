/* The chains that no thread is running. Any thread may resume one. */
#pragma once

#include "harness/capture/stack_copy.h"

struct coroutines {
    const struct guest *guest;
    GMutex lock;
    GHashTable *by_sp; /* that of the innermost caller */
    /* Those whose sp a later chain has too, newest first, and how many activations they have. */
    GQueue displaced;
    size_t displaced_size;
    GHashTable *displaced_counts; /* by pc, and by pc and sp together, so that few searches go
                                     through them */
    uint64_t last_ticket;
};

void coroutines_init(struct coroutines *all, const struct guest *guest);
void coroutines_clear(struct coroutines *all);

/* Takes the chain over, and returns its ticket. */
uint64_t coroutines_suspend(struct coroutines *all, struct chain *chain);
/* Says whether the copy of a chain's outer part is still suspended. */
bool coroutines_hold_copy(struct coroutines *all, const struct chain *chain);
void coroutines_drop_copy(struct coroutines *all, const struct chain *chain);

/* Each of these takes a chain out, or returns NULL. Its innermost caller resumes as `now`: */
struct chain *coroutines_take(struct coroutines *all, const struct frame *now);
/* The same, but its stack has been moved, which is left to the caller to apply: */
struct chain *coroutines_take_moved(struct coroutines *all, const struct frame *now);
/* It has the frame nearest below the sp, and that is nearer than `distance`: */
struct chain *coroutines_take_nearest(struct coroutines *all, const struct frame *now,
                                      uint64_t distance, size_t *depth);
