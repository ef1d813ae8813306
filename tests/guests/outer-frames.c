/*
 * What an unwinder makes of the outer frames changes while they stay as they are: a callee spoils a
 * saved return address for a while, then the word below it, and moves sp so that a copy of the
 * stack ends elsewhere.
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

static DISTINCT long spoil(void *volatile *slot, void *junk)
{
    void *value = *slot;
    *slot = junk;
    long result = idle(3);
    *slot = value;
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
    char room[128];
    ESCAPE(room);
    __builtin_unwind_init();
    if (depth == SPOILT_DEPTH)
        find_saved(__builtin_return_address(0));
    if (depth)
        return OPAQUE(descend(depth - 1));
    long result = saved ? spoil(saved, 0) + spoil(saved - 1, room) : 0;
    for (long size = 3000; size < 7000; size += 500)
        result += with_room(size);
    return result;
}

int main(void)
{
    return (int)descend(DEPTH);
}
