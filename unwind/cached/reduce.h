/* Reduces what the assist layer would do at a frame to a compact rule. */
#pragma once

#include "unwind/assist/program.h"
#include "unwind/cached/rule.h"

/* The rule holds for every frame of this kind at this pc. */
struct compact_rule reduce(struct program *program, const struct frame *frame);
