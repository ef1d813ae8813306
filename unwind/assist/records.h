/* perf's corrections to the kernel's frame-pointer walk, for every architecture. */
#pragma once

#include "unwind/assist/program.h"

/* Walks with an unwinder that follows frame records, whose state is given. */
enum sw_end corrected_walk(struct program *program, const struct sw_unwinder *unwinder,
                           void *state);
