/* Takes each step by a signal frame, a row of CFI or code analysis, and walks a stack that way. */
#pragma once

#include "unwind/assist/library.h"
#include "unwind/code/trampolines.h"

enum step {
    STEP_TAKEN,
    STEP_REPAIRED, /* taken by the code, against its row */
    STEP_OUTERMOST,
    STEP_FAILED,
};

static inline bool step_was_taken(enum step step)
{
    return step <= STEP_REPAIRED;
}

/* The frame that a walk starts in, given the registers that it starts with. */
struct frame interrupted_frame(const struct arch *arch, const uint64_t *registers, uint64_t valid);

/* Turns a frame into its caller. With no library, rows of CFI are applied as libdw decodes them. */
enum step assisted_step(struct program *program, struct library *library, struct frame *frame);

/* Finishes a walk from a caller's frame, which is number `level` and hasn't been reported. */
typedef enum sw_end resume_walk(void *data, const struct frame *frame, uint64_t level);

/*
 * Walks from the start, and reports all but the first `skipped` frames. Once it has reported one,
 * it leaves the rest to `resume`, if there is one, at the first frame that is a plain caller.
 */
enum sw_end assisted_walk(struct program *program, struct library *library, uint64_t skipped,
                          resume_walk *resume, void *data);
/* Walks with an unwinder of frame records, whose state is given, and corrects it as perf does. */
enum sw_end corrected_walk(struct program *program, const struct sw_unwinder *unwinder,
                           void *state);
