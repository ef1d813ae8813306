/* Synchronous signals. */
#pragma once

#include "system-call.h"

#include <signal.h>
#include <unistd.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* The three parameters of a handler that needs only some of them. */
#define HANDLER_PARAMETERS                                                       \
    __attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info, \
        __attribute__((unused)) void *context

INLINE void handle_signal(int number, signal_handler *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    if (sigaction(number, &action, NULL) != 0)
        _exit(1);
}

/* The signal interrupts the calling function itself, not something in libc. */
INLINE void signal_here(int number)
{
    long process = system_call(SYS_getpid, 0, 0, 0, 0);
    long thread = system_call(SYS_gettid, 0, 0, 0, 0);
    system_call(SYS_tgkill, process, thread, number, 0);
}
