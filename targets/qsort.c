/*
 * @purpose A callback puts libc's frames between the program's own.
 * @tags calls callback libc
 */
#include "case.h"

#include <stdlib.h>

static DISTINCT int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static DISTINCT int median(void)
{
    static int values[] = {5, 1, 4, 2, 3};
    qsort(values, sizeof values / sizeof *values, sizeof *values, compare);
    return values[2];
}

int main(void)
{
    return median() != 3;
}
