/* Turns the steps of a guest into a recording, whatever their source. */
#pragma once

#include "harness/capture/guest.h"
#include "harness/capture/settings.h"

struct tracer;
struct traced_thread;

/* The arguments outlive it. It keeps `outcome` up to date. */
struct tracer *tracer_new(const struct guest *guest, const struct capture_settings *settings,
                          struct capture_outcome *outcome);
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

/* Says that no further step will be recorded. */
bool tracer_is_closed(const struct tracer *tracer);
/* Says that the window is open. One that is neither open nor closed may open again. */
bool tracer_is_open(const struct tracer *tracer);

/* Writes out every thread, and the TAIL. After an exec that fails, tracing can go on. */
void tracer_finish(struct tracer *tracer, const char *ending);
/* Writes out every thread, so that a forked child can take over. */
void tracer_flush(struct tracer *tracer);
