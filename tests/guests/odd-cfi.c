/* Functions whose CFI is hard to blame rightly. Each is wrong, or unusual, in one way. */
#include "assembly.h"

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 1;
}

/* clang-format off */
#define FUNCTION(name, before, oddity, after)                                                   \
    SHARED_WITH_ASSEMBLY long name(long value);                                                 \
    __asm__(BEGIN(name) before PROLOGUE oddity CALL(callee) POP_LINK CLOSE_FRAME after RETURN   \
            END(name))

#if defined(UNREADABLE)
FUNCTION(unknown_opcode, "", DWARF_BYTES("0x3e"), "");
FUNCTION(unremembered, "", DWARF_BYTES("0x0b"), "");
/* DW_OP_push_object_address has no meaning in CFI. */
FUNCTION(bad_expression, "", DWARF_BYTES(DW_CFA_EXPRESSION(LINK_COLUMN, 1) ", 0x97"), "");
#define ALL(value) (unknown_opcode(value) + unremembered(value) + bad_expression(value))
#else
/* arm64 only: paciasp and autiasp. */
#define SIGN "hint 25\n"
#define AUTHENTICATE "hint 29\n"
#define NEGATE ".cfi_negate_ra_state\n"
#define STATE_IS(state) DWARF_BYTES(DW_CFA_VAL_EXPRESSION(34, 1) DW_OP_LIT(state))
FUNCTION(negated_late, SIGN, NEGATE, AUTHENTICATE NEGATE);
FUNCTION(stated_late, SIGN STATE_IS(0), STATE_IS(1), AUTHENTICATE STATE_IS(0));
FUNCTION(with_pc, SIGN DWARF_BYTES("0x2c"), "", AUTHENTICATE DWARF_BYTES("0x2c"));
#define ALL(value) (negated_late(value) + stated_late(value) + with_pc(value))
#endif
/* clang-format on */

/* A signature is sometimes all zeros, so each function signs at several depths. */
static DISTINCT long at_depth(long depth)
{
    return OPAQUE((depth ? at_depth(depth - 1) : 0) + ALL(depth));
}

int main(void)
{
    return at_depth(3) == 0;
}
