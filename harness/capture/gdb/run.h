/*
 * Lets the guest run to its next stop, without changing what it does.
 *
 * Our steps and breakpoints raise SIGTRAP, and so may the guest. If one of ours is passed on, the
 * guest dies of it: arm64 Linux reports a step over `svc` with the si_code of kill(). If a process
 * is let go with one of our breakpoints in its memory, as a forked child has, it dies later.
 *
 * So a SIGTRAP is passed on only if a process sent it, or if the guest ran a trap instruction of
 * its own. A process that isn't followed has its breakpoints taken out first.
 */
#pragma once

#include "harness/capture/gdb/remote.h"

struct run {
    const uint64_t *stops; /* breakpoints, which are gone when it returns */
    size_t count;
    int signal;       /* gdb's number for one to give the stopped thread; or 0 */
    bool single_step; /* by the stub, and not to a breakpoint */
    bool all_threads; /* otherwise only the one that stopped last */
    bool syscalls;    /* it may make some, and so send itself a SIGTRAP */
};

/* Stops at a signal, a new thread or an exec too. Returns remote_alive(). */
bool run_guest(struct remote *remote, struct run run);

/* Passes on every signal until the guest ends, starting with this one unless it is 0. */
void run_to_end(struct remote *remote, int signal);
/* Leaves the guest running without us, and without breakpoints, even after a failure. */
void let_guest_go(struct remote *remote);
