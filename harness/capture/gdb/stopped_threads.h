/*
 * Threads under a stub that stops them all at once, as gdbserver does.
 *
 * One thread is stepped at a time. But its system call may block until another thread acts, as in
 * pthread_join, so the others can't stay stopped then. At each system call, and after a number of
 * steps, every thread is resumed with a breakpoint where it will next be seen: after the call that
 * it is in, or at its own pc. The first to stop is the next to be stepped.
 */
#pragma once

#include "harness/capture/gdb/run.h"

struct stopped_threads {
    struct remote *remote;
    GHashTable *next_pcs; /* by thread, for all but the one that is being stepped */
};

/* Takes in the threads that already exist. */
void stopped_threads_init(struct stopped_threads *threads, struct remote *remote);
void stopped_threads_clear(struct stopped_threads *threads);

/* The thread that is being stepped will next be seen at this pc. Returns remote_alive(). */
bool stopped_threads_switch(struct stopped_threads *threads, uint64_t next_pc);
