/*
 * @purpose A chain of 1,000 frames passes any small limit on depth.
 * @tags frames recursion
 * @stride 97
 * @profiles O0 O2 fp
 */
#include "case.h"

static DISTINCT long descend(long depth)
{
    return depth == 0 ? 0 : OPAQUE(descend(depth - 1)) + 1;
}

int main(void)
{
    return descend(1000) != 1000;
}
