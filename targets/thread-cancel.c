/*
 * @purpose A cancelled thread is unwound by force, and longjmp takes it to its cleanup handler.
 * @tags threads non-local cleanup costly
 * @profiles O2 fp
 * @since 2
 */
#include "threading.h"

struct work {
    gate ready, cancelled, finished;
    volatile int cleaned;
};

static DISTINCT void clean(void *argument)
{
    ((struct work *)argument)->cleaned = 1;
}

/* While cancellation is enabled, pthread_cancel sends a signal, which could arrive anywhere. */
static DISTINCT void await_cancellation(struct work *work)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    open_gate(&work->ready);
    wait_at(&work->cancelled);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pthread_testcancel();
    _exit(1);
}

static DISTINCT void *worker(void *argument)
{
    open_at_exit(&((struct work *)argument)->finished);
    pthread_cleanup_push(clean, argument);
    await_cancellation(argument);
    pthread_cleanup_pop(0);
    return NULL;
}

static DISTINCT int cancel_one(void)
{
    struct work work = {CLOSED, CLOSED, CLOSED, 0};
    pthread_t thread = start_thread(worker, &work);
    wait_at(&work.ready);
    pthread_cancel(thread);
    open_gate(&work.cancelled);
    wait_at(&work.finished);
    return work.cleaned;
}

/* The first cancellation loads libgcc and binds its symbols. */
BEFORE_WINDOW void rehearse(void)
{
    cancel_one();
}

int main(void)
{
    return !cancel_one();
}
