/*
 * @purpose The linker shortens calls, addresses and padding that lie between two CFI rows.
 * @tags layout
 * @only[riscv64,loongarch64] only their linkers delete instructions
 */
#include "case.h"

static volatile long first, second, third;

static DISTINCT long add(volatile long *cell)
{
    return ++*cell;
}

/* Enough code that the advance to the epilogue's row needs more than six bits. */
static DISTINCT long shortened(long rounds)
{
    if (rounds == 0)
        return add(&first);
#pragma GCC unroll 8
    for (int round = 0; round < 8; round++) {
        add(&first);
        __asm__ volatile(".p2align 4");
        add(&second);
        add(&third);
    }
    return OPAQUE(add(&third)) + rounds;
}

int main(void)
{
    long all = shortened(1);
    return all + shortened(0) != 19;
}
