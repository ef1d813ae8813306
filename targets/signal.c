/*
 * @purpose A handler runs above a signal frame and a trampoline, with raise interrupted below.
 * @tags signal
 */
#include "signals.h"

static volatile long total;

static DISTINCT void add(long amount)
{
    total += amount;
}

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    add(number);
    total++;
}

static DISTINCT int interrupted(void)
{
    return OPAQUE(raise(SIGUSR1));
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    return interrupted() != 0 || total != SIGUSR1 + 1;
}
