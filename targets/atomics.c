/*
 * @purpose Atomics are reserved loads and stores, helper calls, or on csky a trap to the kernel.
 * @tags calls libgcc
 */
#include "case.h"

static int counter;

static DISTINCT int increment(void)
{
    return OPAQUE(__atomic_add_fetch(&counter, 1, __ATOMIC_SEQ_CST));
}

static DISTINCT int replace(int expected, int desired)
{
    return OPAQUE(__sync_bool_compare_and_swap(&counter, expected, desired));
}

int main(void)
{
    return increment() != 1 || replace(0, 5) || !replace(1, 7) || counter != 7;
}
