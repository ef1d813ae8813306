/* The guest's signal handlers, for a stub that can't step into one. */
#pragma once

#include "harness/capture/gdb/memory_map.h"

#define SIGNAL_COUNT 64

struct handlers {
    uint64_t addresses[SIGNAL_COUNT + 1]; /* by Linux's number; 0 for the default action */
};

/* Asks the guest for those that it set before the window. */
void handlers_init(struct handlers *handlers, struct memory_map *map);
/* The stopped thread is about to call rt_sigaction. */
void handlers_note_call(struct handlers *handlers, struct remote *remote);

/* Gives the stopped thread a signal, by gdb's number, and stops it before its next instruction. */
void deliver_signal(const struct handlers *handlers, struct remote *remote, int signal);
/* Runs this call of rt_sigreturn, and stops the thread before its next instruction. */
void return_from_handler(struct memory_map *map, const struct instruction *call);
