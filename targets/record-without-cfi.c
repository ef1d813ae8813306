/*
 * @purpose A leaf with no CFI keeps a frame record, so a guess by frame pointers can be right.
 * @tags assembly no-cfi
 * @profiles O2
 * @since 2
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long described(long count);

/* The caller's CFA rests on the frame register, and its row is another at the return address. */
/* clang-format off */
__asm__(BEGIN_SYMBOL(undescribed)
        GROW SAVE_LINK STORE(FP, SP, FP_SLOT)
        ADD(FP, SP, RECORD_OFFSET)
        SPIN(ARGUMENT)
        LOAD(FP, SP, FP_SLOT) SHRINK
        RETURN
        END_SYMBOL(undescribed)

        BEGIN(described)
        PROLOGUE PUSH_FP
        ADD(FP, SP, 16) CFA_IS(FP_COLUMN, FRAME_SIZE - 16)
        BARE_CALL(undescribed) CFA_IS(SP_COLUMN, FRAME_SIZE)
        POP_FP EPILOGUE
        END(described));
/* clang-format on */

int main(void)
{
    return described(3) != 0;
}
