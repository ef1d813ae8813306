/*
 * @purpose A signal arrives after sp has moved and before the return address is saved.
 * @tags signal prologue assembly
 */
#include "assembly.h"
#include "signals.h"

SHARED_WITH_ASSEMBLY void interrupted(long process, long number);

static volatile int received;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    received = number;
}

/* clang-format off */
__asm__(BEGIN(interrupted)
        OPEN_FRAME
        SYSTEM_CALL(SYS_kill)
        PUSH_LINK
        EPILOGUE
        END(interrupted));
/* clang-format on */

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    interrupted(system_call(SYS_getpid, 0, 0, 0, 0), SIGUSR1);
    return received != SIGUSR1;
}
