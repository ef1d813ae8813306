/* Signal trampolines, known by their code, and the kernel's frame. No CFI is consulted. */
#pragma once

#include "unwind/code/program.h"

/*
 * Says whether a pc is in a trampoline. If so, `popped` is how far the trampoline has raised sp
 * since the handler returned.
 */
bool in_trampoline(struct program *program, enum frame_kind kind, uint64_t pc, int64_t *popped);

/*
 * Turns a frame into the one that the signal interrupted, given the handler's first sp. What no
 * signal frame holds, such as the vector length, stays as it is.
 */
bool leave_signal_frame(const struct program *program, uint64_t sp, struct frame *frame);
