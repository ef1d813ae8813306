/*
 * A helper makes its caller's frame, as riscv's __riscv_save_N does, so it returns with a lower sp.
 *
 * > main
 * > main;shortened
 * > main;shortened;opens_frame
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY void shortened(void);

/* clang-format off */
__asm__(BEGIN_LEAF(opens_frame)
        ".cfi_same_value " TEXT(SCRATCH_COLUMN) "\n"
        OPEN_FRAME
        RETURN
        END(opens_frame)

        BEGIN(shortened)
        READ_LINK(SCRATCH) SAVED_IN(LINK_COLUMN, SCRATCH_COLUMN)
        BARE_CALL(opens_frame) CFA_IS(SP_COLUMN, FRAME_SIZE)
        WRITE_LINK(SCRATCH) RESTORED(LINK_COLUMN)
        CLOSE_FRAME
        RETURN
        END(shortened));
/* clang-format on */

int main(void)
{
    shortened();
    return 0;
}
