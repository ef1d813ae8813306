/*
 * @purpose A second thread takes a signal, so its chain crosses a signal frame and ends in clone.
 * @tags threads signal
 * @profiles O0 O2 fp static kernel
 */
#include "signals.h"
#include "threading.h"

static gate finished = CLOSED;
static __thread volatile int received;
static volatile int seen_by_worker;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    received = number;
}

static DISTINCT void *worker(void *argument)
{
    open_at_exit(&finished);
    signal_here(SIGUSR1);
    seen_by_worker = received;
    return argument;
}

/* The first signal adds the vDSO to every thread's modules, wherever the others then are. */
BEFORE_WINDOW void rehearse(void)
{
    handle_signal(SIGUSR1, handler, 0);
    signal_here(SIGUSR1);
    received = 0;
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    start_thread(worker, NULL);
    wait_at(&finished);
    return seen_by_worker != SIGUSR1 || received != 0;
}
