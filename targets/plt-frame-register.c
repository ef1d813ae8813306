/*
 * @purpose A PLT stub must pass on the register that its caller's frame is found from.
 * @tags calls plt dynamic-frame
 */
#include "case.h"

#include <alloca.h>

static DISTINCT long magnitude(long size)
{
    /* An assembler name hides the function from the compiler, which would expand it. */
    extern long libc_labs(long value) __asm__("labs");
    char *bytes = alloca(size);
    long result = libc_labs(-size);
    ESCAPE(bytes);
    return result;
}

int main(void)
{
    return magnitude(OPAQUE(40)) != 40;
}
