/*
 * @purpose The prologue comes after an early return, so only one path has a frame.
 * @tags frames prologue
 */
#include "case.h"

static DISTINCT long slow(long value)
{
    return value * 3;
}

static DISTINCT long wrapped(const long *cached, long value)
{
    if (__builtin_expect(cached != 0, 1))
        return *cached;
    long first = slow(value);
    return first + OPAQUE(slow(first));
}

int main(void)
{
    static const long cached = 5;
    long computed = wrapped(0, 1);
    return computed + wrapped(&cached, 1) != 17;
}
