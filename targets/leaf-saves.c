/*
 * @purpose A leaf saves the register that its caller's frame is found from: on ppc64, below sp.
 * @tags frames leaf registers red-zone
 */
#include "pressure.h"

#include <alloca.h>

static volatile long cells[LIVE_VALUES] = {7};

static DISTINCT void leaf(void)
{
    TAKE_VALUES
    cells[0] = 0;
    RETURN_VALUES
}

static DISTINCT void caller(long size)
{
    char *bytes = alloca(size);
    leaf();
    ESCAPE(bytes);
}

int main(void)
{
    caller(OPAQUE(40));
    return cells[0] != 7;
}
