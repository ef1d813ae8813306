/* Runs at the foot of a chain of DEPTH frames, which are of four shapes. */
#include "case.h"

#include <alloca.h>

#ifndef DEPTH
#define DEPTH 3
#endif
#define TURNS 20000

INLINE long descend(long depth);

static DISTINCT long leaf(long value)
{
    return OPAQUE(value) * 3 + 1;
}

static DISTINCT long work(void)
{
    long sum = 0;
    for (long turn = 0; turn < TURNS; turn++)
        sum ^= leaf(turn);
    return sum;
}

static DISTINCT long plain(long depth)
{
    return OPAQUE(descend(depth));
}

static DISTINCT long with_saved_registers(long depth)
{
    long first = OPAQUE(depth), second = OPAQUE(depth), third = OPAQUE(depth);
    long result = descend(depth);
    return result + OPAQUE(first) + OPAQUE(second) + OPAQUE(third);
}

static DISTINCT long with_buffer(long depth)
{
    char buffer[200];
    ESCAPE(buffer);
    return OPAQUE(descend(depth));
}

static DISTINCT long with_alloca(long depth)
{
    ESCAPE(alloca(OPAQUE(48)));
    return OPAQUE(descend(depth));
}

INLINE long descend(long depth)
{
    static long (*const shapes[])(long) = {plain, with_saved_registers, with_buffer, with_alloca};
    return depth == 0 ? work() : shapes[depth % 4](depth - 1);
}

int main(void)
{
    /* main and work are two of the frames. */
    (void)OPAQUE(descend(DEPTH - 2));
    return 0;
}
