/*
 * @purpose A function's cold part has its own symbol and FDE, and starts with the frame in place.
 * @tags frames layout
 * @cflags -freorder-blocks-and-partition
 * @profiles O2 fp O3-lto static no-pie hardened debug-frame debug-file lld mold pac-bti
 */
/* Not in no-relax, where riscv's binutils 2.44 sends the jumps between the two parts astray. */
#include "case.h"

static volatile long complaints;

static DISTINCT __attribute__((cold)) void complain(long value)
{
    complaints += value;
}

static DISTINCT long identity(long value)
{
    return value;
}

static DISTINCT long checked(long value)
{
    long result = OPAQUE(identity(value));
    if (result < 0) {
        complain(result);
        complain(value);
        result = 0;
    }
    return OPAQUE(identity(result)) + value;
}

int main(void)
{
    long usual = checked(2);
    return usual + checked(-1) != 3 || complaints != -2;
}
