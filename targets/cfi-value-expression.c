/*
 * @purpose The return address is stored disguised, and a DWARF expression computes its value.
 * @tags assembly cfi
 * @profiles O0 O2 fp debug-frame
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
        READ_LINK(SCRATCH)
        ADD(SCRATCH, SCRATCH, 24)
        STORE(SCRATCH, SP, SPARE_SLOT)
        DWARF_BYTES(DW_CFA_VAL_EXPRESSION(LINK_COLUMN, 6)
                    DW_OP_BREG(SP_COLUMN, SPARE_SLOT) DW_OP_DEREF DW_OP_LIT(24) DW_OP_MINUS)
        CALL(callee)
        LOAD(SCRATCH, SP, SPARE_SLOT)
        SUBTRACT(SCRATCH, SCRATCH, 24)
        WRITE_LINK(SCRATCH) RESTORED(LINK_COLUMN)
        CLOSE_FRAME
        RETURN
        END(described));
/* clang-format on */

int main(void)
{
    return described(6) != 7;
}
