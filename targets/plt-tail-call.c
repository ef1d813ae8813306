/*
 * @purpose A tail call enters a PLT stub, so the link register doesn't follow a call to the stub.
 * @tags calls plt tail-call
 * @skip[ppc64] the caller must restore the TOC after a call to another module
 * @skip[csky] its GCC makes no tail calls
 */
/* On ppc64le it is a tail call only in power10, which has no TOC to restore. */
#include "case.h"

static DISTINCT long magnitude(long value)
{
    /* An assembler name hides the function from the compiler, which would expand it. */
    extern long libc_labs(long value) __asm__("labs");
    return libc_labs(value - 1);
}

static DISTINCT long caller(long value)
{
    return OPAQUE(magnitude(value));
}

int main(void)
{
    return caller(-6) != 7;
}
