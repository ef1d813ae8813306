/* A whole case whose CFI is in .debug_frame alone, and long enough to be worth compressing. */
#pragma once

#include "case.h"

#define PASSES_ON(name, callee)           \
    static DISTINCT long name(long value) \
    {                                     \
        return OPAQUE(callee(value)) + 1; \
    }

static DISTINCT long leaf(long value)
{
    return value + 1;
}

PASSES_ON(fifth, leaf)
PASSES_ON(fourth, fifth)
PASSES_ON(third, fourth)
PASSES_ON(second, third)
PASSES_ON(first, second)

int main(void)
{
    return first(1) != 7;
}
