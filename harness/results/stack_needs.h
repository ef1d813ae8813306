/* How many bytes of stack, from sp upward, a recording's snapshots need for a whole walk. */
#pragma once

#include "harness/support/json_fields.h"

/* The share of walks that the advised size keeps whole. */
#define ADVISED_PERCENT 99

struct stack_needs {
    uint64_t snapshots;              /* those that were judged */
    uint64_t on_other_stacks;        /* no copy holds their whole chain */
    uint64_t median, p90, p99, most; /* of the rest */
    uint64_t dwarf_size; /* the least that keeps that share whole, or else the most that helps */
    uint64_t whole;      /* the snapshots that it is enough for */
    uint64_t p99_frames;
};

extern const struct field stack_needs_fields[];
