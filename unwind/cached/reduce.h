/* Reduces what the assist layer would do at a frame to a compact rule. */
#pragma once

#include "unwind/assist/program.h"
#include "unwind/cached/rule.h"

struct reducer {
    struct program program;
    struct module_cfi *modules;
};

bool reducer_init(struct reducer *reducer, const struct sw_target *target,
                  const struct sw_module *modules, size_t count);
void reducer_clear(struct reducer *reducer);

/* The rule holds for every frame of this kind at this pc. */
struct compact_rule reduce(struct reducer *reducer, const struct frame *frame);
