/*
 * @purpose Outlined code pops its caller's frame, so it returns with a higher sp than it was given.
 * @tags calls frames assembly
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"

/*
 * > main
 * > main;shortened
 * > main;shortened;leaf
 * > main;shortened;outlined
 */

SHARED_WITH_ASSEMBLY long shortened(long value);

SHARED_WITH_ASSEMBLY DISTINCT long leaf(long value)
{
    return value + 1;
}

/* clang-format off */
__asm__(BEGIN_LEAF(outlined)
        ".cfi_same_value " TEXT(SCRATCH_COLUMN) "\n"
        SHRINK CFA_IS(SP_COLUMN, -FRAME_SIZE)
        ADD(ARGUMENT, ARGUMENT, 1)
        RETURN
        END(outlined)

        BEGIN(shortened)
        PROLOGUE
        CALL(leaf)
        LOAD(SCRATCH, SP, LINK_SLOT) SAVED_IN(LINK_COLUMN, SCRATCH_COLUMN)
        BARE_CALL(outlined) CFA_IS(SP_COLUMN, 0)
        WRITE_LINK(SCRATCH) RESTORED(LINK_COLUMN)
        RETURN
        END(shortened));
/* clang-format on */

int main(void)
{
    return shortened(5) != 7;
}
