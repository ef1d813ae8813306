/*
 * @purpose A handler leaves by siglongjmp, and its signal frame is never returned through.
 * @tags signal non-local
 */
#include "signals.h"

#include <setjmp.h>

static sigjmp_buf recovery;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    siglongjmp(recovery, 1);
}

static DISTINCT long interrupted(void)
{
    signal_here(SIGUSR1);
    return 0;
}

static DISTINCT long afterwards(long value)
{
    return value + 1;
}

static DISTINCT long guarded(void)
{
    if (sigsetjmp(recovery, 1) != 0)
        return OPAQUE(afterwards(6));
    return OPAQUE(interrupted());
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    return guarded() != 7;
}
