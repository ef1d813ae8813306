/*
 * Two coroutines that are started by makecontext and then switched by longjmp, as QEMU's are. Each
 * jump leaves a function that will never be returned to, on a stack that will.
 *
 * > main
 * > main;prepare_coroutine
 * > main;start
 * > main;transfer
 * > main;transfer;leave
 * > main;transfer;arrived
 * > ping
 * > ping;transfer
 * > ping;transfer;leave
 * > ping;transfer;arrived
 * > pong
 * > pong;deeper
 * > pong;deeper;transfer
 * > pong;deeper;transfer;leave
 * > pong;deeper;transfer;arrived
 */
#undef _FORTIFY_SOURCE
#include "coroutine.h"

#include <setjmp.h>

static struct coroutine first, second;
static jmp_buf in_main, in_ping, in_pong;
static volatile int arrivals;

static DISTINCT int arrived(void)
{
    return ++arrivals;
}

static DISTINCT int leave(jmp_buf to)
{
    if (to)
        _longjmp(to, 1);
    return 0;
}

static DISTINCT void transfer(jmp_buf from, jmp_buf to)
{
    if (!_setjmp(from))
        (void)OPAQUE(leave(to));
    (void)OPAQUE(arrived());
}

static DISTINCT void deeper(jmp_buf to)
{
    transfer(in_pong, to);
    ESCAPE(to);
}

static COROUTINE void ping(void)
{
    transfer(in_ping, in_main);
    transfer(in_ping, in_pong);
    transfer(in_ping, in_main);
    _exit(1);
}

static COROUTINE void pong(void)
{
    deeper(in_main);
    deeper(in_ping);
    _exit(1);
}

static DISTINCT void start(struct coroutine *coroutine)
{
    if (!_setjmp(in_main))
        setcontext(&coroutine->context);
    ESCAPE(coroutine);
}

int main(void)
{
    prepare_coroutine(&first, ping, NULL);
    prepare_coroutine(&second, pong, NULL);
    start(&first);
    start(&second);
    transfer(in_main, in_ping);
    return arrivals != 4;
}
