/*
 * @purpose A C++ exception discards frames and lands in a handler, which is no return address.
 * @tags non-local exception c++
 * @skip[csky] set-up builds csky's GCC for C only
 * @profiles O0 O2 fp static clang clang-22 pac-bti
 * @since 2
 */
#include "case.h"

static DISTINCT long thrower(long value)
{
    if (value > 0)
        throw value;
    return 0;
}

static DISTINCT long catcher(long value)
{
    try {
        return OPAQUE(thrower(value));
    } catch (long thrown) {
        return thrown + 1;
    }
}

/* The first throw binds the runtime's symbols and sets up its tables. */
BEFORE_WINDOW void rehearse()
{
    catcher(1);
}

int main()
{
    return catcher(6) != 7;
}
