/*
 * @purpose libc's memcmp is assembly whose short path leaves before it saves any register.
 * @tags frames libc
 * @profiles O2 fp
 */
#include "case.h"

#include <string.h>

static int (*volatile compare)(const void *, const void *, size_t) = memcmp;

static DISTINCT int precedes(size_t length)
{
    static const char left[] = "abcd", right[] = "abce";
    return compare(left, right, length) < 0;
}

int main(void)
{
    return precedes(3) || !precedes(4);
}
