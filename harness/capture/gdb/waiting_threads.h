/*
 * Threads under QEMU's stub, which stops only the thread that trapped and garbles its replies if
 * two stop at once. So one thread is stepped at a time, and the rest are parked: they wait in a few
 * instructions of ours for a SIGTRAP that we send. Every system call is made from there too, so
 * that a thread that blocks, or is new, parks itself without entering the stub.
 */
#pragma once

#include "harness/capture/gdb/memory_map.h"

#define UNFOLLOWED_THREAD                                                                   \
    "a thread that started before the window has stopped in QEMU's stub, which can't hold " \
    "it still; open the window earlier with --from"

struct waiting {
    struct memory_map *map;
    uint64_t page;    /* in the guest; 0 until it starts a thread */
    int spare[5];     /* registers that a system call leaves alone */
    GArray *threads;  /* those that aren't stopped in the stub */
    uint32_t resumed; /* the one that last left the parking code */
};

void waiting_init(struct waiting *waiting, struct memory_map *map);
void waiting_clear(struct waiting *waiting);

/* Puts the code in the guest. `site` is where the stopped thread is about to make a system call. */
bool waiting_open(struct waiting *waiting, const struct instruction *site);

/*
 * Parks the stopped thread, after making the system call if one is given, and stops the thread
 * whose turn is next, with its own registers. Returns remote_alive().
 */
bool waiting_switch(struct waiting *waiting, const struct instruction *call, bool starts_thread);
/* Says whether a thread other than the stopped one still exists. */
bool waiting_holds(const struct waiting *waiting, uint32_t thread);
