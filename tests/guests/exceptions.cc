/*
 * An exception passes through a destructor, is caught, thrown again and caught further out.
 *
 * > main
 * > main;catches
 * > main;catches;rethrows
 * > main;catches;rethrows;guarded
 * > main;catches;rethrows;guarded;throws
 * > main;catches;rethrows;guarded;released
 * > main;catches;rethrows;noticed
 * > main;catches;caught
 */
#include "case.h"

static volatile int count;

extern "C" {
DISTINCT void released() noexcept
{
    count = count + 1;
}

DISTINCT void noticed() noexcept
{
    count = count + 10;
}

DISTINCT void caught() noexcept
{
    count = count + 100;
}

DISTINCT int throws(int value)
{
    if (value)
        throw value;
    return 0;
}

DISTINCT int guarded()
{
    struct guard {
        __attribute__((always_inline)) ~guard()
        {
            released();
        }
    } held;
    return OPAQUE(throws(1));
}

DISTINCT int rethrows()
{
    try {
        return OPAQUE(guarded());
    } catch (...) {
        noticed();
        throw;
    }
}

DISTINCT int catches()
{
    try {
        return OPAQUE(rethrows());
    } catch (int) {
        caught();
        return count;
    }
}
}

int main()
{
    return catches() != 111;
}
