/*
 * @purpose Each instruction of Zcmp and Zcmt, in functions with CFI and in functions without.
 * @tags assembly no-cfi
 * @only[riscv64] Zcmp and Zcmt are extensions of RISC-V
 * @profiles zcmp
 * @since 2
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long described(long first, long second);

SHARED_WITH_ASSEMBLY DISTINCT long twice(long value)
{
    return 2 * value;
}

/* clang-format off */
#define CALL_TWICE "cm.jalt 32\n"
#define CALL_ZERO "cm.jalt 33\n"
#define CALL_UNDESCRIBED "cm.jalt 34\n"
#define JUMP_TO_TWICE "cm.jt 0\n"

__asm__(".pushsection .rodata\n .p2align 6\n"
        "table: .quad twice\n .skip 31 * 8\n .quad twice, give_zero, undescribed\n .popsection\n"

        /* Returns undescribed(first, second), and has 32 bytes below the saved registers. */
        BEGIN_LEAF(described)
        "cm.push {ra, s0-s1}, -64\n"
        ".cfi_def_cfa_offset 64\n .cfi_offset ra, -24\n .cfi_offset s0, -16\n .cfi_offset s1, -8\n"
        "cm.mvsa01 s0, s1\n"
        "lla t1, table\n csrw jvt, t1\n"
        CALL_ZERO
        "add s0, s0, a0\n"
        "cm.mva01s s0, s1\n"
        CALL_UNDESCRIBED
        "cm.popret {ra, s0-s1}, 64\n"
        END(described)

        /* Saves the longest list, and changes its last register. */
        BEGIN_SYMBOL(give_zero)
        "cm.push {ra, s0-s11}, -112\n"
        "li s11, 1\n"
        CALL_TWICE
        "cm.popretz {ra, s0-s11}, 112\n"
        END_SYMBOL(give_zero)

        /* Returns twice(twice(first) + second), the outer one by a tail call. */
        BEGIN_SYMBOL(undescribed)
        "cm.push {ra, s0}, -32\n"
        "mv s0, a1\n"
        CALL_TWICE
        "add a0, a0, s0\n"
        "cm.pop {ra, s0}, 32\n"
        JUMP_TO_TWICE
        END_SYMBOL(undescribed));
/* clang-format on */

int main(void)
{
    return described(3, 5) != 22;
}
