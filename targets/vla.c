/*
 * @purpose A variable-length array in a loop moves sp down and back within one frame.
 * @tags frames dynamic-frame
 */
#include "case.h"

static DISTINCT long ends(const long *values, long count)
{
    return values[0] + values[count - 1];
}

static DISTINCT long sweep(long limit)
{
    long sum = 0;
    for (long count = 2; count <= limit; count *= 4) {
        long values[count];
        values[0] = 1;
        values[count - 1] = count;
        sum += ends(values, count);
    }
    return sum;
}

int main(void)
{
    return sweep(OPAQUE(32)) != 45;
}
