/* Coroutines on libc's contexts. */
#pragma once

#include "case.h"

#include <ucontext.h>
#include <unistd.h>

/* For a coroutine's first function. arm64's retab leaves the link register signed, and glibc 2.41
 * then signs it again on the way to `after`, which faults. */
#ifdef __aarch64__
#define COROUTINE DISTINCT __attribute__((target("branch-protection=bti")))
#else
#define COROUTINE DISTINCT
#endif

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
