/*
 * What an unwinder makes of the outer frames changes while they stay as they are: a callee spoils a
 * saved return address for a while, and moves sp so that a copy of the stack ends elsewhere.
 */
#include "case.h"

#ifndef DEPTH
#define DEPTH 12
#endif
#ifndef SPOILT_DEPTH
#define SPOILT_DEPTH 6
#endif

static void *volatile *saved;

static DISTINCT long idle(long rounds)
{
    while (OPAQUE(rounds) > 0)
        rounds--;
    return rounds;
}

static DISTINCT long with_room(long size)
{
    char room[size];
    ESCAPE(room);
    return OPAQUE(idle(2));
}

static DISTINCT long spoil(void)
{
    void *address = *saved;
    *saved = 0;
    long result = idle(3);
    *saved = address;
    return result + idle(3);
}

/* It looks from its own frame upward, for where its caller has saved this. */
static DISTINCT void find_saved(void *address)
{
    void *volatile here = 0;
    for (saved = OPAQUE(&here); *saved != address;)
        saved++;
}

static DISTINCT long descend(long depth)
{
    char room[256];
    ESCAPE(room);
    if (depth == SPOILT_DEPTH)
        find_saved(__builtin_return_address(0));
    if (depth)
        return OPAQUE(descend(depth - 1));
    long result = saved ? spoil() : 0;
    for (long size = 3000; size < 7000; size += 500)
        result += with_room(size);
    return result;
}

int main(void)
{
    return (int)descend(DEPTH);
}
