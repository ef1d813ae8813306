/*
 * Has an unwinding library take one step at a time. Each step is a walk of its own, started inside
 * the frame's instruction and stopped at the second frame. So the library never meets a frame that
 * it would have to guess at, and a cache keyed by pc alone, as libunwind's is, can't take a return
 * address for the entry of the next function.
 */
#pragma once

#include "unwind/code/program.h"

struct library;

/* Returns NULL if the unwinder refuses. The arguments outlive the result. */
struct library *library_new(const struct sw_unwinder *unwinder, const struct sw_target *target,
                            struct program *program);
void library_free(struct library *library);

/* Sets the registers that the library reports for the caller. Returns false if it reports none. */
bool library_step(struct library *library, const struct frame *frame, struct frame *caller);

/* Says whether the file has CFI that its own header doesn't lead to. */
bool tables_are_needed(struct elf_file *file);

/* A table of all its CFI, to show at `address`, which is within 2 GiB of the module. */
GBytes *tables_build(struct elf_file *file, uint64_t bias, uint64_t address);
