/*
 * @purpose A thread starts in the program's own clone stub, whose CFI claims that it has a caller.
 * @tags assembly outermost threads
 * @profiles O0 O2 fp static
 */
#include "assembly.h"
#include "threading.h"

#include <sched.h>

#define AS_THREAD (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM)

SHARED_WITH_ASSEMBLY long clone_stub(long flags, char *top);

static char stack[64 * 1024] __attribute__((aligned(16)));
static gate finished = CLOSED;
static volatile long result;

static DISTINCT long twice(long value)
{
    return 2 * value;
}

SHARED_WITH_ASSEMBLY DISTINCT void run(void)
{
    open_at_exit(&finished);
    result = twice(3);
    system_call(SYS_exit, 0, 0, 0, 0);
}

/* clang-format off */
__asm__(BEGIN(clone_stub)
        SYSTEM_CALL(SYS_clone)
        IF_ZERO(ARGUMENT, "1f")
        RETURN
        "1:" CALL(run)
        ILLEGAL_WORD
        END(clone_stub));
/* clang-format on */

int main(void)
{
    clone_stub(AS_THREAD, stack + sizeof stack - FRAME_SIZE);
    wait_at(&finished);
    return result != 6;
}
