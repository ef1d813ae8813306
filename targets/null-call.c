/*
 * @purpose A call through a null pointer leaves a pc of zero, with the caller in the link register.
 * @tags signal fault calls
 */
#include "code-pointer.h"
#include "signals.h"

#include <setjmp.h>

static sigjmp_buf recovery;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    siglongjmp(recovery, 1);
}

static DISTINCT long caller(long (*function)(void))
{
    return OPAQUE(function());
}

int main(void)
{
    handle_signal(SIGSEGV, handler, 0);
    if (sigsetjmp(recovery, 1) != 0)
        return 0;
    caller(pointer_to_code(NULL));
    return 1;
}
