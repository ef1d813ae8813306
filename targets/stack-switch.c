/*
 * @purpose A call is made on another stack, and only the frame register leads back to the first.
 * @tags assembly stacks
 * @profiles O0 O2 fp
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long call_on(char *top);

static char other[64 * 1024] __attribute__((aligned(16)));

static DISTINCT long is_on_other(const char *local)
{
    return (unsigned long)local - (unsigned long)other < sizeof other;
}

SHARED_WITH_ASSEMBLY DISTINCT long callee(void)
{
    char local = 0;
    return OPAQUE(is_on_other(&local));
}

/* clang-format off */
__asm__(BEGIN(call_on)
        PROLOGUE
        PUSH_FP
        ADD(FP, SP, RECORD_OFFSET) CFA_IS(FP_COLUMN, FRAME_SIZE - RECORD_OFFSET)
        MOVE(SCRATCH, SP)
        STORE(SCRATCH, ARGUMENT, 0) /* ppc64's back chain */
        MOVE(SP, ARGUMENT)
        CALL(callee)
        SUBTRACT(SP, FP, RECORD_OFFSET) CFA_IS(SP_COLUMN, FRAME_SIZE)
        POP_FP
        EPILOGUE
        END(call_on));
/* clang-format on */

int main(void)
{
    return call_on(other + sizeof other - FRAME_SIZE) != 1;
}
