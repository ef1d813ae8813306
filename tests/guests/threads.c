/*
 * Each thread has its own chain, signals included.
 *
 * > main
 * > main;leaf
 * > first
 * > first;leaf
 * > second
 * > second;nested
 * > second;nested;<signal>
 * > second;nested;<signal>;handler
 * > second;nested;<signal>;handler;leaf
 */
#include "signals.h"
#include "threading.h"

static gate first_started = CLOSED, second_done = CLOSED;
static _Atomic int leaves;

static DISTINCT int leaf(void)
{
    return ++leaves;
}

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    (void)OPAQUE(leaf());
}

static DISTINCT void nested(void)
{
    signal_here(SIGUSR1);
}

static DISTINCT void *first(void *argument)
{
    open_gate(&first_started);
    wait_at(&second_done);
    (void)OPAQUE(leaf());
    return argument;
}

static DISTINCT void *second(void *argument)
{
    wait_at(&first_started);
    nested();
    open_gate(&second_done);
    return argument;
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    pthread_t one = start_thread(first, NULL), other = start_thread(second, NULL);
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    return leaf() != 3;
}
