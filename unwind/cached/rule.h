/* All that a step needs to find the caller's pc, sp and frame register, in one word. */
#pragma once

#include "unwind/code/program.h"

enum step_kind {
    KIND_GENERAL,     /* the rule doesn't fit here, or the pc follows no call */
    KIND_ON_STACK,    /* the return address is in a slot */
    KIND_IN_REGISTER, /* it is in `holder`, as the interrupted frame has that register */
    KIND_SIGNAL,      /* a trampoline: the signal frame is at base + cfa */
    KIND_OUTERMOST,
    KIND_DEAD_END, /* nothing can show this frame's caller */
};

/* Offsets are in bytes from the base, which is sp or the frame register. */
struct compact_rule {
    uint64_t kind : 3;
    uint64_t from_fp : 1;
    uint64_t keeps_scratch : 1; /* a leaf, whose caller has the same scratch registers */
    uint64_t holder : 6;
    int64_t fp_slot : 10; /* from the return slot; 0 if the frame register is unchanged */
    int64_t cfa : 21;
    int64_t return_slot : 22;
};

/* What the assist layer would do at this frame, and so at any of its kind at this pc. */
struct compact_rule reduce(struct program *program, const struct frame *frame);
