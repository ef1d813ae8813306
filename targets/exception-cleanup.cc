/*
 * @purpose An exception lands to run a destructor, and _Unwind_Resume sends it on from there.
 * @tags non-local exception cleanup c++ costly
 * @skip[csky] set-up builds csky's GCC for C only
 * @profiles O2 clang clang-22
 * @since 2
 */
#include "case.h"

static volatile long destroyed;

struct guard {
    DISTINCT ~guard()
    {
        destroyed = destroyed + 1;
    }
};

static DISTINCT void guarded(long value)
{
    guard local;
    if (value > 0)
        throw value;
}

static DISTINCT long catcher(long value)
{
    try {
        guarded(value);
    } catch (long thrown) {
        return thrown + destroyed;
    }
    return 0;
}

/* The first throw binds the runtime's symbols and sets up its tables. */
BEFORE_WINDOW void rehearse()
{
    catcher(1);
}

int main()
{
    return catcher(5) != 7;
}
