/* Chooses who takes each step, and walks a stack that way. */
#pragma once

#include "unwind/assist/library.h"

enum step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_FAILED,
};

/* The frame that a walk starts in. */
struct frame first_frame(const struct program *program);

/* Turns a frame into its caller. With no library, rows of CFI are applied as libdw decodes them. */
enum step assisted_step(struct program *program, struct library *library, struct frame *frame);

/* Walks from the start, and reports all but the first `skipped` frames. */
enum sw_end assisted_walk(struct program *program, struct library *library, uint64_t skipped);
