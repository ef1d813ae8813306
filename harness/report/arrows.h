/* The margin in which lines lead from branches to their targets. */
#pragma once

#include "harness/explain/disassembly.h"

#define MAX_LANES 4

struct arrows {
    GArray *all;
    int lanes;
    bool unicode;
};

/* Draws the branches that have an end on a shown line, shortest first, while there is room. */
void arrows_init(struct arrows *arrows, const struct disassembly *code, const bool *shown,
                 bool unicode);
void arrows_clear(struct arrows *arrows);

/* The margin of a line, or of the space that follows it. All have one width. */
char *arrows_margin(const struct arrows *arrows, size_t index, bool after);
/* perf annotate's sign for an instruction: up or down for a branch, right to call, left to return.
 */
const char *arrows_sign(const struct arrows *arrows, const struct instruction *instruction);
