/*
 * @purpose Every callee-saved register has another value in each frame, across a signal frame too.
 * @tags registers signal
 * @profiles O2
 * @since 2
 */
#include "distinct-values.h"
#include "signals.h"

static volatile int handled;

static DISTINCT void leaf(void)
{
    handled++;
}

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    CROWDED(2, leaf());
}

static DISTINCT void interrupted(void)
{
    CROWDED(1, signal_here(SIGUSR1));
}

static DISTINCT void outer(void)
{
    CROWDED(0, interrupted());
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    outer();
    return handled != 1;
}
