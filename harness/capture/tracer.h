/* Turns the steps of a guest into a recording, whatever their source. */
#pragma once

#include "harness/capture/guest.h"
#include "harness/capture/store.h"

struct tracer;
struct traced_thread;

/* The arguments outlive it. It keeps `outcome` up to date. */
struct tracer *tracer_new(const struct guest *guest, const struct capture_settings *settings,
                          struct store *store, struct capture_outcome *outcome);
void tracer_free(struct tracer *tracer);

/*
 * Adds a thread, which `source` stands for in read_registers(). One that is `joined` was not
 * followed from its start: its first step is the entry of the window's function.
 */
struct traced_thread *tracer_add_thread(struct tracer *tracer, void *source, bool joined);
/* The thread has run unwatched, and its next step is again the entry of the window's function. */
void tracer_rejoin_thread(struct traced_thread *thread);
void tracer_remove_thread(struct traced_thread *thread);

/* The thread's last instruction may have written these bytes. It is cheap for those off the stack.
 */
void tracer_store(struct traced_thread *thread, uint64_t address, uint64_t size);

/*
 * The thread is about to run `next`. A source that knows that no signal can have come since the
 * last step says so with `uninterrupted`, and only registers that could have changed are read.
 * Returns false when the guest should be ended: at the limit, or because capture has failed.
 */
bool tracer_step(struct traced_thread *thread, const struct instruction *next, bool uninterrupted);

/* Takes the error, which becomes the outcome unless there is an earlier one. */
void tracer_fail(struct tracer *tracer, GError *error);

/* Says that no further step will be recorded. */
bool tracer_is_closed(const struct tracer *tracer);
/* Says that the window is open. One that is neither open nor closed may open again. */
bool tracer_is_open(const struct tracer *tracer);

/*
 * Writes out every thread, and marks the outcome as finished. Other threads then wait at their next
 * step, for the process to end or for the caller to do one of the following. It does nothing,
 * and returns false, if the tracer has retired.
 */
bool tracer_suspend(struct tracer *tracer, const char *ending);
/* The process goes on after all, as it does when an exec fails. */
void tracer_resume(struct tracer *tracer);
/* No more is recorded here, and the outcome is left as it is. */
void tracer_retire(struct tracer *tracer);
