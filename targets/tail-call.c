/*
 * @purpose Direct and indirect tail calls take their frame down and leave none behind.
 * @tags calls tail-call
 */
#include "case.h"

static DISTINCT long twice(long value)
{
    return 2 * value;
}

static DISTINCT long through_pointer(long value)
{
    return OPAQUE(&twice)(value + 1);
}

static DISTINCT long after_epilogue(long value)
{
    return through_pointer(twice(value) + value);
}

static DISTINCT long frameless(long value)
{
    return after_epilogue(value + 1);
}

int main(void)
{
    return frameless(1) + frameless(2) != 34;
}
