/*
 * @purpose Two threads start in clone, run beside the first and exit, each on its own stack.
 * @tags threads stacks
 */
#include "threading.h"

struct work {
    gate finished;
    long value;
};

static gate start = CLOSED;

static DISTINCT long square(long value)
{
    return value * value;
}

static DISTINCT void *worker(void *argument)
{
    struct work *work = argument;
    open_at_exit(&work->finished);
    wait_at(&start);
    work->value = square(work->value);
    return NULL;
}

int main(void)
{
    static struct work first = {CLOSED, 3};
    static struct work second = {CLOSED, 4};
    start_thread(worker, &first);
    start_thread(worker, &second);
    open_gate(&start);
    wait_at(&first.finished);
    wait_at(&second.finished);
    return first.value + second.value != 25;
}
