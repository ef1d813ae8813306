/*
 * @purpose The first call through a PLT stub runs the dynamic resolver, which is hand-written.
 * @tags calls plt loader
 * @cflags -Wl,-z,lazy
 * @needs dynamic
 */
#include "case.h"

static DISTINCT long magnitude(long value)
{
    /* An assembler name hides the function from the compiler, which would expand it. */
    extern long libc_labs(long value) __asm__("labs");
    return OPAQUE(libc_labs(value));
}

int main(void)
{
    long resolving = magnitude(-3);
    return resolving + magnitude(-4) != 7;
}
