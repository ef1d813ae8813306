#include "harness/results/stack_needs.h"

const struct field stack_needs_fields[] = {
    {"snapshots", COUNT_AT(struct stack_needs, snapshots)},
    {"on_other_stacks", COUNT_AT(struct stack_needs, on_other_stacks)},
    {"p50", COUNT_AT(struct stack_needs, median)},
    {"p90", COUNT_AT(struct stack_needs, p90)},
    {"p99", COUNT_AT(struct stack_needs, p99)},
    {"most", COUNT_AT(struct stack_needs, most)},
    {"dwarf_size", COUNT_AT(struct stack_needs, dwarf_size)},
    {"whole", COUNT_AT(struct stack_needs, whole)},
    {"p99_frames", COUNT_AT(struct stack_needs, p99_frames)},
    {0},
};
