/*
 * @purpose A handler steps over an illegal instruction, so it returns to a pc that it changed.
 * @tags signal fault
 */
#include "machine.h"
#include "signals.h"

#include <ucontext.h>

static volatile int faults;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    faults++;
    CONTEXT_PC((ucontext_t *)context) += 4;
}

static DISTINCT int interrupted(void)
{
    __asm__ volatile(ILLEGAL_WORD : : : "memory");
    return faults;
}

int main(void)
{
    handle_signal(SIGILL, handler, 0);
    return interrupted() != 1;
}
