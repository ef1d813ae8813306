/*
 * @purpose Time passes between the copy of the link register and its store, as in a ppc64 prologue.
 * @tags frames link-register prologue assembly
 * @profiles O0 O2 fp debug-frame
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long slow_prologue(long count);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 7;
}

/* clang-format off */
__asm__(BEGIN(slow_prologue)
        READ_LINK(SCRATCH) SAVED_IN(LINK_COLUMN, SCRATCH_COLUMN)
        OPEN_FRAME
        SPIN(ARGUMENT)
        STORE(SCRATCH, SP, LINK_SLOT) SAVED_AT(LINK_COLUMN, LINK_SLOT)
        CALL(callee)
        EPILOGUE
        END(slow_prologue));
/* clang-format on */

int main(void)
{
    return slow_prologue(20) != 7;
}
