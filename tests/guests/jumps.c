/*
 * Non-local exits: out of a callee, out of a function into an outer call of itself, and the
 * compiler's own kind, which is a plain computed jump.
 *
 * > main
 * > main;catches
 * > main;catches;middle
 * > main;catches;middle;throws
 * > main;catches;caught
 * > main;again
 * > main;again;again
 * > main;again;again;again
 * > main;again;again;again;again
 * > main;again;again;caught
 * > main;builtin_catches
 * > main;builtin_catches;builtin_middle
 * > main;builtin_catches;builtin_middle;builtin_throws
 * > main;builtin_catches;caught
 */
#include "case.h"

#include <setjmp.h>

static jmp_buf target;
static void *builtin_target[5];
static volatile int count;

static DISTINCT int caught(void)
{
    return ++count;
}

static DISTINCT int throws(int value)
{
    if (value)
        longjmp(target, value);
    return 0;
}

static DISTINCT int middle(void)
{
    return OPAQUE(throws(1));
}

static DISTINCT int catches(void)
{
    if (setjmp(target))
        return OPAQUE(caught());
    return OPAQUE(middle());
}

static DISTINCT int again(int depth)
{
    if (depth == 2 && setjmp(target))
        return OPAQUE(caught());
    if (depth == 4)
        longjmp(target, 1);
    return depth > 4 ? 0 : OPAQUE(again(depth + 1));
}

static DISTINCT int builtin_throws(int value)
{
    if (value)
        __builtin_longjmp(builtin_target, 1);
    return 0;
}

static DISTINCT int builtin_middle(void)
{
    return OPAQUE(builtin_throws(1));
}

static DISTINCT int builtin_catches(void)
{
    if (__builtin_setjmp(builtin_target))
        return OPAQUE(caught());
    return OPAQUE(builtin_middle());
}

int main(void)
{
    return catches() != 1 || again(1) != 2 || builtin_catches() != 3;
}
