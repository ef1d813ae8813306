/*
 * Code that a window could miss. Each macro makes another program, in which `wanted` must be judged
 * and `unwanted` must not.
 */
#define _GNU_SOURCE
#include "case.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile int total;

DISTINCT void wanted(void)
{
    total++;
}

DISTINCT void unwanted(void)
{
    total--;
}

#if defined EARLY_THREAD
/* The thread starts before the window, and is two calls deep when that opens. */
static sem_t started, allowed, done;

static DISTINCT void serve(void)
{
    unwanted();
    sem_post(&started);
    sem_wait(&allowed);
    wanted();
    sem_post(&done);
}

static DISTINCT void *worker(void *argument)
{
    serve();
    return OPAQUE(argument);
}

static __attribute__((constructor)) void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    sem_wait(&started);
}

int main(void)
{
    sem_post(&allowed);
    return sem_wait(&done);
}

#elif defined LATE_THREAD
static pthread_t first;

static DISTINCT void *worker(void *argument)
{
    pthread_join(first, NULL);
    wanted();
#ifdef QUICK
    _exit(0);
#endif
    return OPAQUE(argument);
}

int main(void)
{
    pthread_t thread;
    first = pthread_self();
    pthread_create(&thread, NULL, worker, NULL);
#ifdef QUICK
    /* pthread_exit() loads libgcc first, which takes a gdb stub a long time. */
    syscall(SYS_exit, 0);
#endif
    pthread_exit(NULL);
}

#elif defined CALLS
static volatile int spins, spinning, in_thread;

/* `work` is called three times, and the second call is recursive. */
DISTINCT void work(int depth)
{
    for (int before = spins; in_thread && spinning && spins == before;)
        continue;
    if (depth)
        work(depth - 1);
    wanted();
    total++;
}

static DISTINCT void *worker(void *argument)
{
    unwanted();
    in_thread = argument == NULL;
    work(0);
    unwanted();
    return OPAQUE(argument);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    work(0);
    unwanted();
    work(1);
    if (argc == 1)
        return worker(argv) != argv;
    spinning = argv[1][0] == 's';
    pthread_create(&thread, NULL, worker, NULL);
    /* With "spin", this thread is sure to run while the other is in `work`. */
    while (spinning && pthread_tryjoin_np(thread, NULL) != 0)
        spins++;
    return !spinning && pthread_join(thread, NULL);
}

#elif defined DOTTED
/* Go gives such names to all that is in its package main. */
DISTINCT __attribute__((constructor)) void early(void) __asm__("main.init.0");
void early(void)
{
    unwanted();
    total++;
}

DISTINCT void copy(void) __asm__("work.constprop.0.isra.0");
void copy(void)
{
    wanted();
    total++;
}

int main(void)
{
    copy();
    return total != 2;
}
#endif
