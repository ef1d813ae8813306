/* A routine's disassembly, with its marks, arrows and remarks. */
#pragma once

#include "harness/explain/routine.h"

struct annotation_options {
    bool whole;         /* every instruction, however long the routine */
    const char *absent; /* what it means that no snapshot is at a line; NULL for no marks at all */
};

void print_annotation(const struct routine *routine, const struct annotation_options *options);
