/*
 * @purpose An assembly function with no CFI has a frame and calls back, but keeps no record.
 * @tags assembly no-cfi
 * @profiles O0 O2 fp static
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long undescribed(long value);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return 2 * value;
}

/* clang-format off */
__asm__(BEGIN_SYMBOL(undescribed) GLOBAL_ENTRY(undescribed)
        GROW
        SAVE_LINK
        CALL(callee)
        ADD(ARGUMENT, ARGUMENT, 1)
        RELOAD_LINK
        SHRINK
        RETURN
        END_SYMBOL(undescribed));
/* clang-format on */

int main(void)
{
    return undescribed(3) != 7;
}
