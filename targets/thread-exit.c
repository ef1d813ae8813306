/*
 * @purpose pthread_exit unwinds C code by force, and lands in a variable's cleanup on the way.
 * @tags threads non-local cleanup exception costly
 * @cflags -fexceptions
 * @profiles O2 fp
 * @since 2
 */
#include "threading.h"

static gate finished;
static volatile int cleaned;

static DISTINCT void clean(const int *amount)
{
    cleaned += *amount;
}

static DISTINCT void leave(void)
{
    pthread_exit(NULL);
}

static DISTINCT void *worker(void *argument)
{
    __attribute__((cleanup(clean), unused)) int amount = 1;
    open_at_exit(&finished);
    leave();
    _exit(argument == NULL);
}

static DISTINCT void run_one(void)
{
    finished = CLOSED;
    start_thread(worker, NULL);
    wait_at(&finished);
}

/* The first exit loads libgcc and binds its symbols. */
BEFORE_WINDOW void rehearse(void)
{
    run_one();
}

int main(void)
{
    run_one();
    return cleaned != 2;
}
