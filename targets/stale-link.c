/*
 * @purpose After a call has returned, the link register points into the function that made it.
 * @tags frames link-register
 */
#include "case.h"

static DISTINCT long identity(long value)
{
    return value;
}

static DISTINCT long loop_after_call(long count)
{
    long sum = identity(0);
    for (long term = 1; term <= count; term++)
        sum += OPAQUE(term);
    return sum;
}

static DISTINCT long caller(long count)
{
    return OPAQUE(loop_after_call(count));
}

int main(void)
{
    return caller(OPAQUE(20)) != 210;
}
