/*
 * Runs the guest at full speed up to the window.
 *
 * A thread's chain is known only if it is stepped from its start, and QEMU's stub can't hold one
 * that is running already. So under that stub, the run also ends where a thread is about to be
 * made.
 */
#pragma once

#include "harness/capture/gdb/memory_map.h"

struct window_entry {
    struct memory_map *map;
    const char *from; /* as in the capture's settings */
    bool function_found;
    /* uint64_t: where the window opens, where libraries change, and where a thread is made */
    GArray *entries, *hooks, *thread_starts;
};

void window_entry_init(struct window_entry *entry, struct memory_map *map, const char *from);
void window_entry_clear(struct window_entry *entry);

/* Returns false if the guest gets neither to the window nor to the making of a thread. */
bool run_to_window(struct window_entry *entry);
/* Says that the stopped thread is where the window opens. Ask at each step that isn't traced. */
bool is_at_window(struct window_entry *entry);
