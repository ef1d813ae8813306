/* Prints the return addresses that lead to `innermost`, as the compiler knows them. */
#include "case.h"

#include <stdio.h>

#define NOTE_CALLER(level) (callers[level] = __builtin_return_address(0))

static void *volatile callers[3];

static DISTINCT int innermost(void)
{
    return NOTE_CALLER(0) != NULL;
}

static DISTINCT int middle(void)
{
    NOTE_CALLER(1);
    return OPAQUE(innermost());
}

static DISTINCT int outer(void)
{
    NOTE_CALLER(2);
    return OPAQUE(middle());
}

int main(void)
{
    outer();
    for (int level = 0; level < 3; level++)
        printf("%lx\n", (unsigned long)callers[level]);
    return 0;
}
