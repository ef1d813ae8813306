/*
 * @purpose A local needs more alignment than the stack has, alone and then beside alloca.
 * @tags frames dynamic-frame
 */
#include "case.h"

#include <alloca.h>

#define ALIGNMENT 256

static DISTINCT long misalignment(char *bytes)
{
    bytes[0] = 0;
    return (long)(OPAQUE((unsigned long)bytes) % ALIGNMENT);
}

static DISTINCT long aligned(void)
{
    _Alignas(ALIGNMENT) char bytes[ALIGNMENT];
    return OPAQUE(misalignment(bytes));
}

static DISTINCT long aligned_and_dynamic(long size)
{
    _Alignas(ALIGNMENT) char bytes[ALIGNMENT];
    char *more = alloca(size);
    ESCAPE(more);
    long below = aligned();
    return below + OPAQUE(misalignment(bytes));
}

int main(void)
{
    return aligned_and_dynamic(OPAQUE(40)) != 0;
}
