/*
 * A stub's step isn't always one instruction. QEMU's runs the one after a system call too, and
 * riscv64 Linux can't step at all. Wherever a step would be wrong, the guest runs to breakpoints on
 * the possible next instructions.
 */
#pragma once

#include "harness/capture/gdb/handlers.h"
#include "harness/capture/gdb/sequences.h"
#include "harness/capture/gdb/stopped_threads.h"
#include "harness/capture/gdb/waiting_threads.h"

struct stepper {
    struct memory_map *map;
    struct waiting waiting;         /* the other threads, under QEMU's stub */
    struct stopped_threads stopped; /* and under any other */
    struct handlers handlers;
    struct sequence sequence;
    unsigned turn; /* how many steps the stopped thread has had in a row */
    int signal;    /* gdb's number for one that the stopped thread is yet to be given; or 0 */
    bool replaced; /* the program has gone, by exec */
};

void stepper_init(struct stepper *stepper, struct memory_map *map);
void stepper_clear(struct stepper *stepper);

/* Says whether a thread other than the stopped one still exists. */
bool stepper_has_thread(const struct stepper *stepper, uint32_t thread);

/*
 * Gives the stopped thread its signal, if it has one, or else runs `next`: the instruction at its
 * pc, or NULL if none can be fetched. The next stop may be another thread's.
 */
void stepper_advance(struct stepper *stepper, const struct instruction *next);
