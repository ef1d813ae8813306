/*
 * Coroutines on swapcontext. One has a local array of its resumer's caller for its stack, and one
 * is resumed by another thread. A chain belongs to its stack, wherever that is and whoever runs it.
 *
 * > main
 * > main;prepare_coroutine
 * > main;resume
 * > main;resume;resumed
 * > main;lends_stack
 * > main;lends_stack;prepare_coroutine
 * > main;lends_stack;resume
 * > main;lends_stack;resume;resumed
 * > worker
 * > worker;resume
 * > worker;resume;resumed
 * > traveller
 * > traveller;yield
 * > traveller;yield;continued
 * > lodger
 * > lodger;yield
 * > lodger;yield;continued
 */
#include "coroutine.h"
#include "threading.h"

static struct coroutine travelling;
static ucontext_t resumer, *running;
static volatile int stages;

static DISTINCT int resumed(void)
{
    return stages += 1;
}

static DISTINCT int continued(void)
{
    return stages += 100;
}

static DISTINCT void yield(void)
{
    swapcontext(running, &resumer);
    (void)OPAQUE(continued());
}

static DISTINCT void resume(struct coroutine *coroutine)
{
    swapcontext(&resumer, running = &coroutine->context);
    (void)OPAQUE(resumed());
}

static COROUTINE void traveller(void)
{
    yield();
    yield();
    ESCAPE(running);
}

static COROUTINE void lodger(void)
{
    yield();
    ESCAPE(running);
}

static DISTINCT void lends_stack(void)
{
    struct coroutine local;
    prepare_coroutine(&local, lodger, &resumer);
    resume(&local);
    resume(&local);
    ESCAPE(&local);
}

static DISTINCT void *worker(void *argument)
{
    resume(&travelling);
    return argument;
}

int main(void)
{
    prepare_coroutine(&travelling, traveller, &resumer);
    resume(&travelling);
    lends_stack();
    pthread_join(start_thread(worker, NULL), NULL);
    resume(&travelling);
    return stages != 305;
}
