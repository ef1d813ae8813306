/* Follows every path from an instruction, those with the fewest calls first. */
#pragma once

#include "unwind/assist/machine.h"

enum path_choice {
    PATH_GO_ON,
    PATH_ABANDON,
    PATH_FOUND,
};

struct path_visitor {
    /* Called before each instruction, which is NULL if it can't be read. Optional. */
    enum path_choice (*arrive)(void *data, const struct machine *machine,
                               const struct instruction *instruction);
    /* Called after a return or a computed jump has run. True ends the search. Optional. */
    bool (*leave)(void *data, const struct machine *machine, const struct instruction *instruction);
    void *data;
};

/*
 * Conditions aren't evaluated: compiled code has one frame layout at an instruction, however it got
 * there. Returns true if the visitor ended the search. The work is bounded.
 */
bool follow_paths(struct program *program, const struct machine *start,
                  const struct path_visitor *visitor);
