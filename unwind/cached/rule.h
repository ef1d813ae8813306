/* All that a step needs to find the caller's pc, sp and frame register, in two words. */
#pragma once

#include "unwind/code/program.h"

enum step_kind {
    KIND_GENERAL,      /* the rule doesn't fit here, or the pc follows no call */
    KIND_ON_STACK,     /* the return address is in a slot */
    KIND_IN_REGISTER,  /* it is in `holder`, as the interrupted frame has that register */
    KIND_ENDS_AT_ZERO, /* it is in `holder`, which calls preserve, and where 0 ends the chain */
    KIND_SIGNAL,       /* a trampoline: the signal frame is at base + cfa */
    KIND_OUTERMOST,
    KIND_DEAD_END, /* nothing can show this frame's caller */
};

/* Offsets are in bytes from the base, which is sp or the frame register. */
struct compact_rule {
    uint8_t kind;
    bool from_fp;
    uint8_t holder;
    bool keeps_scratch : 1;      /* a leaf, whose caller has the same scratch registers */
    bool repairs : 1;            /* it follows the code, which has proved the row wrong */
    int16_t fp_slot, third_slot; /* from the return slot; 0 if the register is unchanged */
    int32_t cfa, return_slot;
};

/* No slot is at an odd address, so this one stands for a value that has been lost track of. */
#define UNKNOWN_SLOT 1

/*
 * The one register that is followed besides sp and the frame register. Where a row finds the return
 * address in a preserved register, as glibc's does at the foot of a coroutine, it is the first.
 */
static inline int third_register(const struct arch *arch)
{
    return __builtin_ctzll(arch->callee_saved & ~REGISTER_BIT(arch->fp) & ~REGISTER_BIT(arch->sp));
}

/* What the assist layer would do at this frame, and so at any of its kind at this pc. */
struct compact_rule reduce(struct program *program, const struct frame *frame);
