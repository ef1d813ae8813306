/*
 * @purpose The code has a segment to itself, apart from the ELF header and from its tables.
 * @tags modules layout
 * @cflags -Wl,-z,separate-code
 * @profiles O0 O2 fp static no-pie lld mold lld-no-pie mold-no-pie
 */
#include "case.h"

static DISTINCT long inner(long value)
{
    return value + 1;
}

static DISTINCT long outer(long value)
{
    return 2 * OPAQUE(inner(value));
}

int main(void)
{
    return outer(2) != 6;
}
