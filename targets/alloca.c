/*
 * @purpose After alloca the frame is found from a register that callees save and reuse.
 * @tags frames dynamic-frame
 */
#include "case.h"

#include <alloca.h>

static DISTINCT long ends(const char *bytes, long size)
{
    return bytes[0] + bytes[size - 1];
}

static DISTINCT long grow(long size, long depth)
{
    char *bytes = alloca(size);
    bytes[0] = 1;
    bytes[size - 1] = 2;
    long below = depth > 0 ? grow(size * 3, depth - 1) : 0;
    return below + OPAQUE(ends(bytes, size));
}

int main(void)
{
    return grow(24, 2) != 9;
}
