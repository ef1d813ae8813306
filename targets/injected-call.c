/*
 * @purpose A handler makes the interrupted code call a stub, as Go does to preempt a goroutine.
 * @tags signal fault assembly
 * @profiles O0 O2 fp hardened static kernel
 * @since 2
 */
#include "assembly.h"
#include "code-pointer.h"
#include "signals.h"

#include <ucontext.h>

/*
 * > main
 * > main;interrupted
 * > main;interrupted;<signal>
 * > main;interrupted;<signal>;handler
 * > main;interrupted;preempt
 * > main;interrupted;preempt;schedule
 */

SHARED_WITH_ASSEMBLY void interrupted(void), preempt(void);

static volatile int preemptions;

SHARED_WITH_ASSEMBLY DISTINCT void schedule(void)
{
    preemptions++;
}

/* The handler has made the stub's frame. Its CFI says that its caller was interrupted. */
/* clang-format off */
__asm__(BEGIN(interrupted)
        PROLOGUE
        ILLEGAL_WORD
        EPILOGUE
        END(interrupted)

        BEGIN_LEAF(preempt)
        ".cfi_signal_frame\n" CFA_IS(SP_COLUMN, FRAME_SIZE)
        PUSH_LINK
        CALL(schedule)
        EPILOGUE
        END(preempt));
/* clang-format on */

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    ucontext_t *saved = context;
    CONTEXT_SP(saved) -= FRAME_SIZE;
    CONTEXT_LINK(saved) = CONTEXT_PC(saved) + 4;
    CONTEXT_PC(saved) = code_of(preempt);
}

int main(void)
{
    handle_signal(SIGILL, handler, 0);
    interrupted();
    return preemptions != 1;
}
