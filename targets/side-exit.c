/*
 * @purpose A call only tells its callee where it came from, as a JIT's side exit does. The callee
 *          throws the return address away, and jumps on to code that uses the caller's frame.
 * @tags calls assembly
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"
#include "code-pointer.h"

/*
 * > main
 * > main;compiled
 * > main;exit_handler
 * > main;exit_handler;choose
 * > main;interpreter
 */

SHARED_WITH_ASSEMBLY void compiled(void), interpreter(void);

static volatile int exits;

SHARED_WITH_ASSEMBLY DISTINCT unsigned long choose(void)
{
    exits++;
    return code_of(interpreter);
}

/* clang-format off */
#define IN_CALLERS_FRAME CFA_IS(SP_COLUMN, FRAME_SIZE) SAVED_AT(LINK_COLUMN, LINK_SLOT)

__asm__(BEGIN(compiled)
        PROLOGUE
        CALL(exit_handler)
        ILLEGAL_WORD
        END(compiled)

        BEGIN_LEAF(exit_handler)
        IN_CALLERS_FRAME
        GROW CFA_IS(SP_COLUMN, 2 * FRAME_SIZE)
        CALL(choose)
        SHRINK CFA_IS(SP_COLUMN, FRAME_SIZE)
        JUMP_POINTER(ARGUMENT)
        END(exit_handler)

        BEGIN_LEAF(interpreter)
        IN_CALLERS_FRAME
        EPILOGUE
        END(interpreter));
/* clang-format on */

int main(void)
{
    compiled();
    return exits != 1;
}
