/*
 * @purpose A nested function is reached through a trampoline that runs on the stack.
 * @tags calls generated-code
 * @cflags -Wl,-z,execstack
 * @profiles O0 O2 fp Os O3-lto static hardened debug-frame
 */
#include "case.h"

static DISTINCT long apply(long (*function)(long), long value)
{
    return OPAQUE(function(value));
}

/* clang has no nested functions, so no profile above uses it. */
static DISTINCT long enclosing(long offset)
{
    DISTINCT long nested(long value)
    {
        return value + offset;
    }
    return OPAQUE(apply(nested, 3));
}

int main(void)
{
    return enclosing(4) != 7;
}
