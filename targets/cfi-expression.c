/*
 * @purpose DWARF expressions give the CFA, read from the stack, and the return address's slot.
 * @tags assembly cfi
 * @profiles O0 O2 fp debug-frame lld mold
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long described(long value);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 1;
}

/* clang-format off */
__asm__(BEGIN(described)
        OPEN_FRAME
        ADD(SCRATCH, SP, FRAME_SIZE)
        STORE(SCRATCH, SP, SPARE_SLOT)
        DWARF_BYTES(DW_CFA_DEF_CFA_EXPRESSION(4) DW_OP_BREG(SP_COLUMN, SPARE_SLOT) DW_OP_DEREF)
        SAVE_LINK
        DWARF_BYTES(DW_CFA_EXPRESSION(LINK_COLUMN, 3) DW_OP_BREG(SP_COLUMN, LINK_SLOT))
        CALL(callee)
        EPILOGUE
        END(described));
/* clang-format on */

int main(void)
{
    return described(6) != 7;
}
