/*
 * Two kinds of loop never end if they are stepped.
 *
 *     1: ldxr x0, [x1]             1: ldr  w2, [counter]     in the vDSO
 *        add  x0, x0, 1               ...                    reads the time
 *        stxr w2, x0, [x1]            ldr  w3, [counter]
 *        cbnz w2, 1b                  cmp  w2, w3
 *                                     b.ne 1b
 *
 * On the left, any stop makes the store fail. On the right, the kernel changes the counter at each
 * tick, which comes sooner than the steps can get round.
 *
 * Up to their last instruction, both change only registers. So each is stepped that far, with a
 * snapshot at every instruction, and is then run again at full speed to a breakpoint on each way
 * out.
 */
#pragma once

#include "harness/capture/gdb/memory_map.h"

#define MAX_SEQUENCE_LENGTH 128

/* The instructions that a thread has just been stepped through, which changed only registers. */
struct sequence {
    char *at_load; /* the text of the registers at a load-exclusive that opened it; or NULL */
    size_t length;
    struct instruction path[MAX_SEQUENCE_LENGTH];
};

void sequence_reset(struct sequence *sequence);

/* The registers that may change along with `next`, because it has the loop run again. */
uint64_t sequence_writes(const struct sequence *sequence, const struct instruction *next);

/* Takes note of the next instruction. Returns true if it ends such a loop, and has been run. */
bool sequence_advance(struct sequence *sequence, struct memory_map *map,
                      const struct instruction *next);
