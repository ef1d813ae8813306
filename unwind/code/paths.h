/*
 * Follows paths from a frame's own pc, one at a time, those with the fewest calls first. It needs
 * no entry and no bounds, which flow.h does, but it shows only the way out.
 */
#pragma once

#include "unwind/code/machine.h"

struct path_visitor {
    /* Called before each instruction. False abandons the path. */
    bool (*arrive)(void *data, const struct machine *machine);
    /* Called after a return or a computed jump has run. True ends the search. */
    bool (*leave)(void *data, const struct machine *machine, const struct instruction *instruction);
    void *data;
};

/*
 * Conditions aren't evaluated: compiled code has one frame layout at an instruction, however it got
 * there. Returns true if the visitor ended the search. The work is bounded.
 */
bool follow_paths(const struct machine *start, const struct path_visitor *visitor);
