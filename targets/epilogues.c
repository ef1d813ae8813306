/*
 * @purpose Code follows an epilogue, so the CFI must bring back the frame that it just took down.
 * @tags frames epilogue
 */
#include "case.h"

static DISTINCT long identity(long value)
{
    return value;
}

static DISTINCT long negate(long value)
{
    return -value;
}

static DISTINCT long choose(long selector, long value)
{
    long choice = OPAQUE(identity(selector));
    if (choice == 0)
        return value + 1;
    if (choice == 1)
        return negate(value);
    if (__builtin_expect(choice == 2, 0))
        return identity(value + 2);
    return OPAQUE(negate(value)) * value;
}

int main(void)
{
    long sum = 0;
    for (long selector = 0; selector < 4; selector++)
        sum += choose(selector, 3);
    return sum != 4 - 3 + 5 - 9;
}
