/*
 * @purpose Recursion repeats return addresses, so only sp tells one frame from the next.
 * @tags frames recursion
 */
#include "case.h"

static DISTINCT long fibonacci(long index)
{
    if (index < 2)
        return index;
    long previous = OPAQUE(fibonacci(index - 1));
    return previous + OPAQUE(fibonacci(index - 2));
}

int main(void)
{
    return fibonacci(5) != 5;
}
