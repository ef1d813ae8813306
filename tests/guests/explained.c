/*
 * `looping` has a loop, a call, a path that never runs, and two instructions where the CFA is
 * described 16 bytes too high. `floating` keeps floating-point registers across a call.
 */
#include "assembly.h"

static volatile long sink;
static volatile double real;

static DISTINCT long leaf(long value)
{
    return value + 1;
}

static DISTINCT long looping(long count)
{
    long total = 0;
    for (long i = 0; i < count; i++)
        total += leaf(i);
    if (total == 1000)
        sink = 1;
    /* clang-format off */
    __asm__ volatile(".cfi_adjust_cfa_offset 16\n"
                     MOVE(SCRATCH, SCRATCH) MOVE(SCRATCH, SCRATCH)
                     ".cfi_adjust_cfa_offset -16\n" ::: "memory");
    /* clang-format on */
    return OPAQUE(total);
}

static DISTINCT void floating(void)
{
    double kept = real;
    sink = leaf(0);
    real = kept * 3;
}

int main(void)
{
    floating();
    return looping(3) != 6;
}
