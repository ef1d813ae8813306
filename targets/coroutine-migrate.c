/*
 * @purpose A coroutine yields on one thread and is resumed on another, and its frames go with it.
 * @tags coroutine stacks threads
 * @profiles O0 O2 fp static
 * @since 2
 */
#include "coroutine.h"
#include "threading.h"

static struct coroutine traveller;
static ucontext_t resumer;
static gate finished = CLOSED;
static volatile long stages;

static DISTINCT void yield(void)
{
    stages++;
    swapcontext(&traveller.context, &resumer);
    stages++;
}

static COROUTINE void travel(void)
{
    yield();
    stages++;
}

static DISTINCT void resume(void)
{
    swapcontext(&resumer, &traveller.context);
    stages++;
}

static DISTINCT void *worker(void *argument)
{
    open_at_exit(&finished);
    resume();
    return argument;
}

int main(void)
{
    prepare_coroutine(&traveller, travel, &resumer);
    resume();
    start_thread(worker, NULL);
    wait_at(&finished);
    return stages != 5;
}
