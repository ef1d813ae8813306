/*
 * @purpose A function's symbol and its pointers name a descriptor in .opd, and not its code.
 * @tags calls modules
 * @only[ppc64] only ELFv1 has function descriptors
 */
#include "code-pointer.h"

#include <stdlib.h>

typedef long operation(long value);

static DISTINCT long twice(long value)
{
    return 2 * value;
}

/* The copy is outside .opd, so no symbol leads to it. */
static DISTINCT long call_copy(operation *function, long value)
{
    struct descriptor copy = *(const struct descriptor *)function;
    ESCAPE(&copy);
    return OPAQUE(OPAQUE((operation *)&copy)(value));
}

int main(void)
{
    long own = OPAQUE(&twice)(1);
    long foreign = OPAQUE(&labs)(-2);
    return own + foreign + call_copy(twice, 3) + call_copy(labs, -4) != 14;
}
