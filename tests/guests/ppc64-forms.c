/* Each comment in `forms` is what `stepwind explain` should say of that instruction. */
#include "assembly.h"

SHARED_WITH_ASSEMBLY void forms(void);

/* clang-format off */
__asm__(BEGIN(forms)
        ".machine push\n.machine power9\n"
        "li 11, -48\n"
        "li 12, -24\n"
        "std 31, -8(1)\n"   /* saves r31 at r1 - 8 */
        "stfd 14, -16(1)\n" /* saves f14 at r1 - 16 */
        "stdx 30, 1, 12\n"  /* saves r30 at r1 + r12 */
        "stvx 20, 1, 11\n"  /* saves v20 at r1 + r11 */
        "stxv 53, -64(1)\n" /* saves v21 at r1 - 64 */
        "std 3, -72(1)\n"
        "stfd 1, -80(1)\n"
        "lwa 3, -72(1)\n"
        "lxv 53, -64(1)\n"  /* restores v21 from r1 - 64 */
        "lvx 20, 1, 11\n"   /* restores v20 from r1 + r11 */
        "ldx 30, 1, 12\n"   /* restores r30 from r1 + r12 */
        "lfd 14, -16(1)\n"  /* restores f14 from r1 - 16 */
        "ld 31, -8(1)\n"    /* restores r31 from r1 - 8 */
        ".machine pop\n"
        RETURN
        END(forms));
/* clang-format on */

int main(void)
{
    forms();
    return 0;
}
