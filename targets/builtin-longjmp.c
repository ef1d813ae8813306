/*
 * @purpose __builtin_longjmp discards frames with a few inline loads and a jump, and no libc.
 * @tags non-local
 * @profiles O0 O2 fp Os
 */
#include "case.h"

static void *recovery[5];

static DISTINCT long descend(long depth)
{
    if (depth == 0)
        __builtin_longjmp(recovery, 1);
    return depth < 0 ? 0 : OPAQUE(descend(depth - 1));
}

static DISTINCT long afterwards(long value)
{
    return value + 1;
}

static DISTINCT long guarded(void)
{
    if (__builtin_setjmp(recovery) != 0)
        return OPAQUE(afterwards(6));
    return OPAQUE(descend(3));
}

int main(void)
{
    return guarded() != 7;
}
