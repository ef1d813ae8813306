/* The step from a frame that no CFI describes, by reading its code. */
#pragma once

#include "unwind/assist/machine.h"

/* The caller's pc, sp and preserved registers, and how each follows from the frame's own. */
struct deduction {
    struct value registers[MAX_REGISTERS];
};

/* Returns false unless the code shows a caller, and that caller's pc can be a return address. */
bool deduce_caller(struct program *program, const struct frame *frame, struct deduction *out);
/* Says whether that has failed here for a reason that no other registers or stack could mend. */
bool is_dead_end(const struct program *program, const struct frame *frame);

/* Says whether an address follows a call or starts a signal trampoline. */
bool is_return_address(struct program *program, uint64_t address);
