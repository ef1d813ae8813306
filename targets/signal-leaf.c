/*
 * @purpose A signal interrupts a leaf, whose return address is then only in the signal frame.
 * @tags signal leaf
 */
#include "signals.h"

static volatile int received;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    received = number;
}

static DISTINCT int leaf(void)
{
    signal_here(SIGUSR1);
    return received;
}

static DISTINCT int caller(void)
{
    return OPAQUE(leaf());
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    return caller() != SIGUSR1;
}
