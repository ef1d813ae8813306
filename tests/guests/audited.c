/* Frames of the usual shapes. The tests of `audit` spoil the CFI that a compiler gives them. */
#include <stdlib.h>

volatile int sink;

__attribute__((noipa)) int leaf(int value)
{
    return value + sink;
}

/* It saves the return address and at least one callee-saved register. */
__attribute__((noipa)) int keeps(int value)
{
    int first = leaf(1);
    return first * leaf(first) + value;
}

__attribute__((noipa)) int chooses(int value)
{
    int first = leaf(value);
    switch (value) {
    case 0:
        return leaf(3) + first;
    case 1:
        return leaf(5) * first;
    case 2:
        abort();
    case 3:
        return keeps(first) - first;
    case 4:
        return leaf(first) ^ 9;
    case 5:
        return keeps(7) | first;
    case 6:
        return leaf(11) << first;
    default:
        return 0;
    }
}

int main(void)
{
    sink = keeps(2) + chooses(0) + chooses(3);
    return 0;
}
