/* A whole case, in which one function has LOCAL_BYTES of locals. */
#pragma once

#include "case.h"

static DISTINCT long ends(const char *bytes, long size)
{
    return bytes[0] + bytes[size - 1];
}

static DISTINCT long sized(long value)
{
    char bytes[LOCAL_BYTES];
    bytes[0] = 1;
    bytes[LOCAL_BYTES - 1] = 2;
    return OPAQUE(ends(bytes, LOCAL_BYTES)) + value;
}

int main(void)
{
    return sized(4) != 7;
}
