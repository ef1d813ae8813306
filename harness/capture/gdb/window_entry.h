/* Runs the guest at full speed up to the window. */
#pragma once

#include "harness/capture/gdb/memory_map.h"

struct window_entry {
    bool function_found;
    bool at_program_entry; /* the window opens where nothing has been called yet */
};

/* `from` is as in the capture's settings. Returns false if the guest never gets there. */
bool run_to_window(struct memory_map *map, const char *from, struct window_entry *entry);
