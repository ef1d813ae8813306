/* Calls itself as deep as its argument says, and then makes calls that store, for ever. */
#include "case.h"

#include <stdlib.h>

static DISTINCT void store(volatile long *slot)
{
    ++*slot;
}

static DISTINCT long descend(long depth)
{
    volatile long slot = 0;
    while (depth <= 1)
        store(&slot);
    return OPAQUE(descend(depth - 1));
}

int main(int count, char **words)
{
    return (int)descend(strtol(words[count - 1], NULL, 10));
}
