/*
 * A stub's step isn't always one instruction. QEMU's runs the one after a system call too, and any
 * stop between a load-exclusive and its store makes the store fail, so that the loop never ends.
 * Wherever a step would be wrong, the guest runs to breakpoints on the possible next instructions.
 */
#pragma once

#include "harness/capture/gdb/waiting_threads.h"

#define SIGNAL_COUNT 64
#define MAX_SEQUENCE_LENGTH 32

/* The instructions stepped since a load-exclusive. */
struct sequence {
    char *before; /* the text of the registers */
    size_t length;
    struct instruction path[MAX_SEQUENCE_LENGTH];
};

struct stepper {
    struct memory_map *map;
    struct waiting waiting;
    uint64_t handlers[SIGNAL_COUNT + 1];
    struct sequence sequence;
    unsigned turn; /* how many steps the stopped thread has had in a row */
    int signal;    /* gdb's number for one that the stopped thread is yet to be given; or 0 */
    bool replaced; /* the program has gone, by exec */
};

void stepper_init(struct stepper *stepper, struct memory_map *map);
void stepper_clear(struct stepper *stepper);

/*
 * Gives the stopped thread its signal, if it has one, or else runs `next`: the instruction at its
 * pc, or NULL if none can be fetched. The next stop may be another thread's.
 */
void stepper_advance(struct stepper *stepper, const struct instruction *next);
