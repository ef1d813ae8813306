/*
 * @purpose A switch jumps through a register within its function: no call, and no return.
 * @tags branches
 */
#include "case.h"

static DISTINCT long identity(long value)
{
    return value;
}

/* Each arm differs, and there are enough of them for a table on every target. */
#define ARM(number)                                         \
    case number:                                            \
        value = OPAQUE(identity(value + (number))) ^ value; \
        break;
#define FOUR_ARMS(first) ARM(first) ARM((first) + 1) ARM((first) + 2) ARM((first) + 3)

static DISTINCT long dispatch(long selector, long value)
{
    switch (selector) {
        FOUR_ARMS(1)
        FOUR_ARMS(5)
        FOUR_ARMS(9)
        FOUR_ARMS(13)
    default:
        break;
    }
    return OPAQUE(identity(value));
}

int main(void)
{
    long sum = 0;
    for (long selector = 0; selector <= 16; selector += 4)
        sum += dispatch(selector, 0);
    return sum != 40;
}
