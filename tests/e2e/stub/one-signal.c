/* One signal, which interrupts libc, and whose handler makes a call. */
#include "case.h"

#include <signal.h>
#include <unistd.h>

static volatile int received;

static DISTINCT void note(int number)
{
    received = number;
}

static DISTINCT void handler(int number)
{
    note(number);
    received++;
}

static DISTINCT int work(int process)
{
    return OPAQUE(kill(process, SIGUSR1));
}

int main(void)
{
    return signal(SIGUSR1, handler) == SIG_ERR || work(getpid()) || received != SIGUSR1 + 1;
}
