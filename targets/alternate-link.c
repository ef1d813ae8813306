/*
 * @purpose A helper is called through t0, so its return column isn't ra, which stays live.
 * @tags calls link-register assembly
 * @only[riscv64] no other ABI has a second link register
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long frameless(long count);

/* clang-format off */
__asm__(BEGIN_LEAF(helper)
        ".cfi_return_column t0\n.cfi_same_value t0\n"
        SPIN(ARGUMENT)
        "jr t0\n"
        END(helper)

        BEGIN(frameless)
        "jal t0, helper\n"
        ADD(ARGUMENT, ARGUMENT, 7)
        RETURN
        END(frameless));
/* clang-format on */

int main(void)
{
    return frameless(10) != 7;
}
