/*
 * @purpose Two coroutines take turns on one stack, whose bytes are copied out and back, so both are
 *          suspended at the same pc and sp.
 * @tags coroutines stacks
 * @profiles O0 O2 fp
 * @since 2
 */
#include "coroutine.h"

#include <string.h>

/*
 * > main
 * > main;resume
 * > first_task
 * > first_task;yield
 * > first_task;in_first
 * > second_task
 * > second_task;yield
 * > second_task;in_second
 */

#define LIVE_BYTES 768

static struct coroutine shared;
static char *const live = shared.stack + sizeof shared.stack - LIVE_BYTES;
static ucontext_t scheduler;
static volatile int firsts, seconds;

static struct task {
    ucontext_t context;
    char bytes[LIVE_BYTES];
} tasks[2], *current;

static DISTINCT void yield(void)
{
    if (swapcontext(&current->context, &scheduler) != 0)
        _exit(1);
}

static DISTINCT void in_first(void)
{
    firsts++;
}

static DISTINCT void in_second(void)
{
    seconds++;
}

static COROUTINE void first_task(void)
{
    for (;; in_first())
        yield();
}

static COROUTINE void second_task(void)
{
    for (;; in_second())
        yield();
}

static DISTINCT void resume(struct task *task, void (*start)(void))
{
    current = task;
    if (start)
        prepare_coroutine(&shared, start, NULL);
    else
        memcpy(live, task->bytes, OPAQUE(LIVE_BYTES));
    if (swapcontext(&scheduler, start ? &shared.context : &task->context) != 0)
        _exit(1);
    memcpy(task->bytes, live, OPAQUE(LIVE_BYTES));
    ESCAPE(task);
}

int main(void)
{
    resume(&tasks[0], first_task);
    resume(&tasks[1], second_task);
    resume(&tasks[0], NULL);
    resume(&tasks[1], NULL);
    return firsts != 1 || seconds != 1;
}
