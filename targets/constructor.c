/*
 * @purpose A constructor runs before main, called by libc's start-up.
 * @tags start-up callback
 * @from construct
 */
#include "case.h"

static volatile long prepared;

static DISTINCT long twice(long value)
{
    return 2 * value;
}

static DISTINCT __attribute__((constructor)) void construct(void)
{
    prepared = twice(3) + 1;
}

int main(void)
{
    return prepared != 7;
}
