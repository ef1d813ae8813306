/*
 * @purpose A call too far for its instruction passes through a veneer that the linker adds.
 * @tags calls plt layout
 * @only[arm64,ppc64,ppc64le] the other linkers add no veneers
 * @cflags -Wl,--section-start=.distant=0x20000000
 * @profiles O0 O2 fp no-pie pac-bti power10
 */
#include "case.h"

static DISTINCT long near(long value)
{
    return value + 1;
}

static DISTINCT __attribute__((section(".distant"))) long distant(long value)
{
    return 2 * OPAQUE(near(value));
}

int main(void)
{
    return distant(2) != 6;
}
