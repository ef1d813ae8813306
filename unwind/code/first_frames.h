/* Frames that have no caller, though their rows don't say so. */
#pragma once

#include "unwind/code/program.h"

enum firstness {
    NEVER_FIRST,
    ALWAYS_FIRST,   /* it is in the function at a program's entry */
    FIRST_IN_CHILD, /* it follows a clone onto a new stack, and has the result in its register */
};

enum firstness firstness_at(struct program *program, enum frame_kind kind, uint64_t pc);
bool is_first_frame(struct program *program, const struct frame *frame);
