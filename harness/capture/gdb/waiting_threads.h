/*
 * QEMU's stub stops only the thread that trapped, and garbles its replies if two stop at once. For
 * example, a new thread that hits a breakpoint while its parent is stepped corrupts both replies.
 * So one thread is stepped at a time, and the rest wait in a page of our code for a SIGTRAP from
 * us. System calls are made from that page, so a thread that blocks, or is new, goes on to wait.
 */
#pragma once

#include "harness/capture/gdb/memory_map.h"

#define UNFOLLOWED_THREAD                                                                   \
    "a thread that started before the window has stopped in QEMU's stub, which can't hold " \
    "it still; open the window earlier with --from"

struct waiting {
    struct memory_map *map;
    uint64_t page;    /* in the guest; 0 until it starts a thread */
    int scratch[5];   /* registers that a system call leaves alone */
    GArray *threads;  /* those that aren't stopped in the stub */
    uint32_t resumed; /* the one that last stopped waiting */
};

void waiting_init(struct waiting *waiting, struct memory_map *map);
void waiting_clear(struct waiting *waiting);

/* Puts the code in the guest. `site` is where the stopped thread is about to make a system call. */
bool waiting_open(struct waiting *waiting, const struct instruction *site);

/*
 * Makes the stopped thread wait, after the system call if one is given, and stops the thread
 * whose turn is next, with its own registers. Returns remote_alive().
 */
bool waiting_switch(struct waiting *waiting, const struct instruction *call, bool starts_thread);
/* Says whether a thread other than the stopped one still exists. */
bool waiting_holds(const struct waiting *waiting, uint32_t thread);
