/*
 * @purpose A signed return address is stated in each way other than the usual pair of negations.
 * @tags assembly cfi dwarf pointer-authentication
 * @only[arm64] no other target signs return addresses
 * @profiles O2
 * @since 2
 */
#include "assembly.h"
#include "dwarf-numbers.h"

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 1;
}

/* clang-format off */
#define SIGN_STATE_COLUMN 34
#define ESCAPE_1(opcode) DWARF_BYTES(TEXT(opcode))
#define NEGATE ESCAPE_1(DW_CFA_AARCH64_negate_ra_state)
#define NEGATE_WITH_PC ESCAPE_1(DW_CFA_AARCH64_negate_ra_state_with_pc)
#define SET_STATE(state) DWARF_BYTES(TEXT(DW_CFA_AARCH64_set_ra_state) ", " #state ", 0")
#define STATE_IS(state) DWARF_BYTES(DW_CFA_VAL_EXPRESSION(SIGN_STATE_COLUMN, 1) DW_OP_LIT(state))

/* These are hints, so a processor that lacks one passes over it. */
#define PACIASP "hint 25\n"
#define AUTIASP "hint 29\n"
#define PACIBSP "hint 27\n"
#define AUTIBSP "hint 31\n"
#define PACM "hint 39\n"

#define SIGNER(name, sign, authenticate)                                                        \
    SHARED_WITH_ASSEMBLY long name(long value);                                                 \
    __asm__(BEGIN(name) sign PROLOGUE CALL(callee) POP_LINK CLOSE_FRAME authenticate RETURN     \
            END(name))

/* libdw takes the lowest bit of an expression's offset for the state, so both offsets are tried. */
SIGNER(by_expression, PACIASP STATE_IS(1), AUTIASP STATE_IS(0));
SIGNER(by_expression_after_nop, PACIASP ESCAPE_1(DW_CFA_nop) STATE_IS(1), AUTIASP STATE_IS(0));
SIGNER(by_restore, PACIASP NEGATE, AUTIASP RESTORED(SIGN_STATE_COLUMN));
SIGNER(by_restore_state, PACIASP ".cfi_remember_state\n" NEGATE, AUTIASP ".cfi_restore_state\n");
SIGNER(by_three_negations, PACIASP NEGATE NEGATE NEGATE, AUTIASP NEGATE);
SIGNER(by_set_ra_state, PACIASP SET_STATE(1), AUTIASP SET_STATE(0));
SIGNER(with_pc, PACM "1:" PACIASP NEGATE_WITH_PC, "adr x16, 1b\n" PACM AUTIASP NEGATE_WITH_PC);
SIGNER(augmentation_B, ".cfi_b_key_frame\n" PACIBSP NEGATE, AUTIBSP NEGATE);
/* clang-format on */

int main(void)
{
    return by_expression(0) + by_expression_after_nop(0) + by_restore(0) + by_restore_state(0) +
               by_three_negations(0) + by_set_ra_state(0) + with_pc(0) + augmentation_B(0) !=
           8;
}
