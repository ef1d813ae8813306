/*
 * @purpose A function is called by name and through a pointer: on ELFv2, at different entries.
 * @tags calls
 */
#include "case.h"

static volatile long total;

static DISTINCT long add(long amount)
{
    return total += amount;
}

static DISTINCT long add_twice(long amount)
{
    add(amount);
    return OPAQUE(OPAQUE(&add)(amount));
}

int main(void)
{
    add_twice(1);
    return OPAQUE(&add_twice)(2) != 6;
}
