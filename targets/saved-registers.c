/*
 * @purpose Every callee-saved register is saved and reused, by out-of-line helpers at -Os.
 * @tags frames registers
 */
#include "pressure.h"

static volatile long cells[LIVE_VALUES] = {7};

static DISTINCT void spoil(void)
{
    cells[0] = 0;
}

static DISTINCT void crowded(void)
{
    TAKE_VALUES
    spoil();
    RETURN_VALUES
}

int main(void)
{
    crowded();
    return cells[0] != 7;
}
