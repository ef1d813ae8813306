/*
 * Signals: nested, two at once, on an alternate stack, from a fault, and left by siglongjmp.
 *
 * > main
 * > main;raises
 * > main;raises;<signal>
 * > main;raises;<signal>;outer
 * > main;raises;<signal>;outer;<signal>
 * > main;raises;<signal>;outer;<signal>;inner
 * > main;raises;<signal>;outer;<signal>;inner;leaf
 * > main;raises;<signal>;outer;leaf
 * > main;raises;<signal>;alternate
 * > main;raises;<signal>;alternate;<signal>
 * > main;raises;<signal>;alternate;<signal>;inner
 * > main;raises;<signal>;alternate;<signal>;inner;leaf
 * > main;raises;leaf
 * > main;unblocks
 * > main;unblocks;<signal>
 * > main;unblocks;<signal>;earlier
 * > main;unblocks;<signal>;earlier;<signal>
 * > main;unblocks;<signal>;earlier;<signal>;inner
 * > main;unblocks;<signal>;earlier;<signal>;inner;leaf
 * > main;survives
 * > main;survives;faults
 * > main;survives;faults;<signal>;escapes
 * > main;survives;leaf
 */
#include "signals.h"

#include <setjmp.h>

static char other_stack[64 * 1024];
static sigjmp_buf safety;
static volatile int leaves;

static DISTINCT void leaf(void)
{
    leaves++;
}

static DISTINCT void inner(HANDLER_PARAMETERS)
{
    leaf();
    ESCAPE(info);
}

static DISTINCT void outer(HANDLER_PARAMETERS)
{
    signal_here(SIGUSR2);
    leaf();
    ESCAPE(info);
}

static DISTINCT void alternate(HANDLER_PARAMETERS)
{
    if ((unsigned long)context - (unsigned long)other_stack < sizeof(other_stack))
        signal_here(SIGUSR2);
}

static DISTINCT void earlier(HANDLER_PARAMETERS)
{
    leaves++;
}

static DISTINCT void escapes(HANDLER_PARAMETERS)
{
    siglongjmp(safety, 1);
}

static DISTINCT void raises(int number)
{
    signal_here(number);
    leaf();
    ESCAPE(&number);
}

/* The lower number is delivered first, and so its handler runs last. */
static DISTINCT void unblocks(void)
{
    unsigned long long all = ~0ULL, none = 0;
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, 0, sizeof(all));
    signal_here(SIGUSR2);
    signal_here(SIGHUP);
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&none, 0, sizeof(none));
}

static DISTINCT int faults(const volatile int *pointer)
{
    return *pointer;
}

static DISTINCT void survives(void)
{
    if (!sigsetjmp(safety, 1))
        leaves += faults(OPAQUE((int *)8));
    leaf();
    ESCAPE(safety);
}

int main(void)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof(other_stack)}, NULL);
    handle_signal(SIGUSR1, outer, 0);
    handle_signal(SIGUSR2, inner, 0);
    handle_signal(SIGTERM, alternate, SA_ONSTACK);
    handle_signal(SIGHUP, earlier, 0);
    handle_signal(SIGSEGV, escapes, SA_ONSTACK);
    raises(SIGUSR1);
    raises(SIGTERM);
    unblocks();
    survives();
    return leaves != 8;
}
