/*
 * Threads that run the same instructions however they are scheduled.
 *
 * pthread_join and the other waits in libc take one path if they must block and another if not.
 * These waits always make their one system call, and leave that choice to the kernel.
 */
#pragma once

#include "system-call.h"

#include <limits.h>
#include <linux/futex.h>
#include <printf.h>
#include <pthread.h>
#include <unistd.h>

/* Starts as CLOSED, and opens once. */
typedef volatile int gate;
enum {
    OPEN,
    CLOSED,
};

INLINE void wait_at(gate *word)
{
    do
        system_call(SYS_futex, (long)word, FUTEX_WAIT, CLOSED, 0);
    while (*word == CLOSED);
}

INLINE void open_gate(gate *word)
{
    *word = OPEN;
    system_call(SYS_futex, (long)word, FUTEX_WAKE, INT_MAX, 0);
}

/* Has the kernel open the gate after the calling thread's last instruction. This takes the place
 * of the notice that pthread_join waits for, so the thread can't be joined. */
INLINE void open_at_exit(gate *word)
{
    system_call(SYS_set_tid_address, (long)word, 0, 0, 0);
}

static int print_nothing(FILE *stream, const struct printf_info *info, const void *const *values)
{
    (void)stream, (void)info, (void)values;
    return 0;
}

static int take_an_int(const struct printf_info *info, size_t count, int *types, int *sizes)
{
    (void)info, (void)sizes;
    if (count > 0)
        types[0] = PA_INT;
    return 1;
}

/* A new thread has glibc print its id with %u, by a path that depends on the number of digits. */
BEFORE_WINDOW void hide_thread_ids(void)
{
    if (register_printf_specifier('u', print_nothing, take_an_int) != 0)
        _exit(1);
}

INLINE pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        _exit(1);
    return thread;
}
