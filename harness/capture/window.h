/*
 * The window: the part of a run that is judged. While it is open, every thread is recorded.
 *
 * It is open while any call of its function is running, in any thread or coroutine. So with
 * `--from f`, it opens and closes twice for `f(); g(); f();`, and g is left out.
 *
 * `main` stands for the whole program. When it returns the window closes for good. When it is left
 * in another way, as by pthread_exit, the program isn't over, and the window stays open.
 */
#pragma once

#include "harness/capture/chain.h"
#include "unwind/elf_file.h"

#include <stdatomic.h>

struct window {
    const char *from;   /* as in the settings */
    atomic_uint calls;  /* the chains that are in the function */
    atomic_bool closed; /* for good */
    uint64_t return_pc; /* where `main` returns to */
};

/* Appends the uint64_t addresses, in the file, at which the window would open. */
void window_entries(struct elf_file *file, bool is_program, const char *from, GArray *entries);

/* A chain is at one of the entries. A call within a call changes nothing. */
void window_enter(struct window *window, const struct arch *arch, struct chain *chain);
/* A chain has become shorter than its `window_depth`, and is now at this pc. */
void window_leave(struct window *window, struct chain *chain, uint64_t pc);
/* A chain's thread has ended. */
void window_end_thread(struct window *window, struct chain *chain);

static inline bool window_is_open(const struct window *window)
{
    return window->calls && !window->closed;
}
