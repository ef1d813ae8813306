/*
 * @purpose longjmp discards several frames at once, and setjmp returns twice.
 * @tags non-local
 */
#include "case.h"

#include <setjmp.h>

static jmp_buf recovery;

static DISTINCT long descend(long depth)
{
    if (depth == 0)
        longjmp(recovery, 1);
    return depth < 0 ? 0 : OPAQUE(descend(depth - 1));
}

static DISTINCT long afterwards(long value)
{
    return value + 1;
}

static DISTINCT long guarded(void)
{
    if (setjmp(recovery) != 0)
        return OPAQUE(afterwards(6));
    return OPAQUE(descend(3));
}

int main(void)
{
    return guarded() != 7;
}
