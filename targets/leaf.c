/*
 * @purpose A looping leaf, three calls deep, keeps its return address only in the link register.
 * @tags frames leaf
 */
#include "case.h"

static DISTINCT long leaf(long count)
{
    long sum = 0;
    for (long term = 1; term <= count; term++)
        sum += OPAQUE(term);
    return sum;
}

static DISTINCT long inner(long count)
{
    return OPAQUE(leaf(count)) + 1;
}

static DISTINCT long outer(long count)
{
    return OPAQUE(inner(count)) + 2;
}

int main(void)
{
    return outer(20) != 213;
}
