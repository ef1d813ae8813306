/* The step from a frame that has no row of CFI, or a wrong one, by reading its code. */
#pragma once

#include "unwind/code/machine.h"

/* The caller's pc, sp, link and callee-saved registers, and how each follows from the frame's. */
struct deduction {
    struct layout layout;
    struct frame caller; /* its other registers are the frame's own */
    bool is_proved;      /* for a repair: the row is wrong, and not only undecided */
};

/* Returns false unless the code shows a caller, and that caller's pc can be a return address. */
bool deduce_caller(struct program *program, const struct frame *frame, struct deduction *out);
/* Says whether that has failed here for a reason that no other registers or stack could mend. */
bool is_dead_end(const struct program *program, const struct frame *frame);

/*
 * Which of the rules for the pc, sp, the frame register and `others` the code casts doubt on, in
 * the frame's row, which has the usual return column. To be quick, it doesn't prove a caller's
 * function if that function's prologue bears out the first three.
 */
uint64_t doubted_rules(struct program *program, const struct frame *frame,
                       struct cfi_reader *reader, uint64_t others);
/*
 * Like deduce_caller(), for a frame that has a row, if the code doesn't bear that row out. Returns
 * false if it does, or if it doesn't show where the caller's pc and sp are.
 */
bool deduce_repair(struct program *program, const struct frame *frame, struct deduction *out);

/* Says whether an address follows a call, or a branch that links, or starts a signal trampoline. */
bool is_return_address(struct program *program, uint64_t address);
