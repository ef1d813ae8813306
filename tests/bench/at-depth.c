/* Calls itself as deep as its argument says, and then prints, parses and sorts numbers for ever. */
#include "case.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT 16

static int compare(const void *left, const void *right)
{
    return (*(const long *)left > *(const long *)right) -
           (*(const long *)left < *(const long *)right);
}

static DISTINCT void work(unsigned long seed)
{
    long numbers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        char text[32];
        (void)snprintf(text, sizeof(text), "%lu", (seed * COUNT + i) * 2654435761U % 1000003);
        numbers[i] = strtol(text, NULL, 10);
    }
    qsort(numbers, COUNT, sizeof(*numbers), compare);
}

static DISTINCT long descend(long depth)
{
    for (unsigned long seed = 0; depth <= 1; seed++)
        work(seed);
    return OPAQUE(descend(depth - 1));
}

int main(int count, char **words)
{
    return (int)descend(strtol(words[count - 1], NULL, 10));
}
