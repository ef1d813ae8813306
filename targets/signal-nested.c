/*
 * @purpose A handler is itself interrupted, so the chain crosses two signal frames.
 * @tags signal
 */
#include "signals.h"

static volatile long order;

static DISTINCT void note(long step)
{
    order = order * 10 + step;
}

static DISTINCT void inner_handler(HANDLER_PARAMETERS)
{
    note(2);
    ESCAPE(context);
}

static DISTINCT void outer_handler(HANDLER_PARAMETERS)
{
    note(1);
    signal_here(SIGUSR2);
    note(3);
    ESCAPE(context);
}

static DISTINCT void interrupted(void)
{
    signal_here(SIGUSR1);
    note(4);
}

int main(void)
{
    handle_signal(SIGUSR1, outer_handler, 0);
    handle_signal(SIGUSR2, inner_handler, 0);
    interrupted();
    return order != 1234;
}
