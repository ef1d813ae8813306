/* Coroutines on libc's contexts. */
#pragma once

#include "case.h"

#include <ucontext.h>
#include <unistd.h>

struct coroutine {
    ucontext_t context;
    char stack[64 * 1024] __attribute__((aligned(16)));
};

/* `after` is resumed when the function returns. */
static DISTINCT void prepare_coroutine(struct coroutine *coroutine, void (*function)(void),
                                       ucontext_t *after)
{
    if (getcontext(&coroutine->context) != 0)
        _exit(1);
    coroutine->context.uc_stack.ss_sp = coroutine->stack;
    coroutine->context.uc_stack.ss_size = sizeof coroutine->stack;
    coroutine->context.uc_link = after;
    makecontext(&coroutine->context, function, 0);
}
