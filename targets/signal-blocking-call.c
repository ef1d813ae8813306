/*
 * @purpose A handler without SA_SIGINFO interrupts a wait in libc, which then fails with EINTR.
 * @tags signal libc
 */
#include "signals.h"

#include <errno.h>

static volatile int received;

static DISTINCT void handler(int number)
{
    received = number;
}

static DISTINCT int wait_for_signal(const sigset_t *mask)
{
    return sigsuspend(mask) == -1 && errno == EINTR;
}

int main(void)
{
    static sigset_t blocked;
    static sigset_t usual;
    sigaddset(&blocked, SIGUSR1);
    if (signal(SIGUSR1, handler) == SIG_ERR || sigprocmask(SIG_BLOCK, &blocked, &usual) != 0)
        return 1;
    signal_here(SIGUSR1);
    return !wait_for_signal(&usual) || received != SIGUSR1;
}
