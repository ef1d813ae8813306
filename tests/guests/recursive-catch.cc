/*
 * A landing pad follows a call that never returns, so an exception lands at the innermost frame's
 * return address, but in an outer call of the same function.
 *
 * > main
 * > main;caught
 * > main;recurse
 * > main;recurse;recurse
 * > main;recurse;recurse;caught
 * > main;recurse;recurse;recurse
 * > main;recurse;recurse;recurse;throws
 */
#include "case.h"

static volatile int events;

struct guard {
    DISTINCT ~guard()
    {
        events = events + 1;
    }
};

extern "C" DISTINCT void caught()
{
    events = events + 1;
}

extern "C" DISTINCT void throws()
{
    throw 1;
}

extern "C" DISTINCT void recurse(int depth)
{
    guard held;
    if (depth == 1) {
        try {
            recurse(0);
        } catch (int) {
            caught();
            throw;
        }
    } else if (depth) {
        recurse(depth - 1);
    } else {
        throws();
    }
}

int main()
{
    try {
        recurse(2);
    } catch (int) {
        caught();
    }
}
