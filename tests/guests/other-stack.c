/*
 * A call is made on another stack and returns: first on a static one, then on a local array of a
 * caller's, which lies above the frames that lead to it. The chain goes on through both.
 *
 * > main
 * > main;call_on
 * > main;call_on;callee
 * > main;call_on;callee;leaf
 * > main;lends_stack
 * > main;lends_stack;borrows
 * > main;lends_stack;borrows;call_on
 * > main;lends_stack;borrows;call_on;callee
 * > main;lends_stack;borrows;call_on;callee;leaf
 * > main;lends_stack;leaf
 */
#include "assembly.h"

#define STACK_SIZE 8192

SHARED_WITH_ASSEMBLY long call_on(char *top);

/* clang-format off */
__asm__(BEGIN(call_on)
        PROLOGUE
        PUSH_FP
        ADD(FP, SP, RECORD_OFFSET) CFA_IS(FP_COLUMN, FRAME_SIZE - RECORD_OFFSET)
        MOVE(SP, ARGUMENT)
        CALL(callee)
        SUBTRACT(SP, FP, RECORD_OFFSET) CFA_IS(SP_COLUMN, FRAME_SIZE)
        POP_FP
        EPILOGUE
        END(call_on));
/* clang-format on */

static DISTINCT long leaf(void)
{
    return 1;
}

SHARED_WITH_ASSEMBLY DISTINCT long callee(void)
{
    return OPAQUE(leaf());
}

static DISTINCT long borrows(char *stack)
{
    return OPAQUE(call_on(stack + STACK_SIZE - FRAME_SIZE));
}

static DISTINCT long lends_stack(void)
{
    char stack[STACK_SIZE] __attribute__((aligned(16)));
    long result = borrows(stack);
    return result + leaf();
}

int main(void)
{
    static char stack[STACK_SIZE] __attribute__((aligned(16)));
    return call_on(stack + STACK_SIZE - FRAME_SIZE) != 1 || lends_stack() != 2;
}
