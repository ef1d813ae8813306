/*
 * @purpose Two signals are delivered at once, so one handler is interrupted before it starts.
 * @tags signal
 */
#include "signals.h"

static volatile int received;

static DISTINCT void first_handler(HANDLER_PARAMETERS)
{
    received += number;
}

static DISTINCT void second_handler(HANDLER_PARAMETERS)
{
    received += number;
}

static DISTINCT int set_mask(unsigned long long mask)
{
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
    return received;
}

int main(void)
{
    handle_signal(SIGUSR1, first_handler, 0);
    handle_signal(SIGUSR2, second_handler, 0);
    set_mask(~0ULL);
    signal_here(SIGUSR1);
    signal_here(SIGUSR2);
    return received != 0 || set_mask(0) != SIGUSR1 + SIGUSR2;
}
