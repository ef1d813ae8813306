/*
 * @purpose A callee's CFI calls the frame register undefined, and its caller has no CFI, so a guess
 *     by frame pointers has none to go by.
 * @tags assembly no-cfi
 * @only[arm64,loongarch64] only there does libdw guess from the frame register
 * @profiles O2
 * @since 2
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long undescribed(long value);

/* clang-format off */
__asm__(BEGIN_LEAF(forgetful) ".cfi_undefined " TEXT(FP_COLUMN) "\n"
        ADD(ARGUMENT, ARGUMENT, 1)
        RETURN
        END(forgetful)

        BEGIN_SYMBOL(undescribed)
        GROW SAVE_LINK CALL(forgetful) RELOAD_LINK SHRINK
        RETURN
        END_SYMBOL(undescribed));
/* clang-format on */

int main(void)
{
    return undescribed(6) != 7;
}
