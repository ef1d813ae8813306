/*
 * One handler makes a leaf return, and another resumes in a function of its choice. That one then
 * branches to a function on a fresh stack.
 *
 * > main
 * > main;works
 * > main;works;probe
 * > main;works;probe;<signal>
 * > main;works;probe;<signal>;handler
 * > main;works;after
 * > main;works;<signal>
 * > main;works;<signal>;handler
 * > recovers
 * > recovers;start_on
 * > body
 */
#include "assembly.h"
#include "code-pointer.h"
#include "signals.h"

#include <ucontext.h>
#include <unistd.h>

SHARED_WITH_ASSEMBLY void works(void), start_on(char *sp);

static char fresh[16 * 1024] __attribute__((aligned(16)));
static volatile int returns;

SHARED_WITH_ASSEMBLY DISTINCT void after(void)
{
    returns++;
}

SHARED_WITH_ASSEMBLY DISTINCT void body(void)
{
    _exit(returns != 1);
}

static DISTINCT void recovers(void)
{
    start_on(fresh + sizeof fresh / 2);
    _exit(1);
}

/* clang-format off */
__asm__(BEGIN_LEAF(probe)
        ILLEGAL_WORD
        END(probe)

        BEGIN(works)
        PROLOGUE
        CALL(probe)
        CALL(after)
        RELOAD_LINK
        ILLEGAL_WORD
        END(works)

        BEGIN(start_on)
        MOVE(SP, ARGUMENT)
        JUMP(body)
        END(start_on));
/* clang-format on */

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    ucontext_t *saved = context;
    CONTEXT_PC(saved) = returns ? code_of(recovers) : CONTEXT_LINK(saved);
}

int main(void)
{
    handle_signal(SIGILL, handler, 0);
    works();
    return 1;
}
