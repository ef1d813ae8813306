/*
 * @purpose The CFI has rules for floating-point registers.
 * @tags frames registers
 * @skip[csky] the target has no floating-point registers
 */
#include "pressure.h"

static volatile double cells[LIVE_VALUES] = {7};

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
