/*
 * @purpose A call goes through the four-instruction PLT stub that libunwind knows by its code.
 * @tags assembly plt no-cfi
 * @only[ppc64le] only this port tells such a stub from other code with no CFI
 * @profiles O2
 * @since 2
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long caller(long value);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 1;
}

/* clang-format off */
__asm__(".pushsection .toc, \"aw\"\n .Lslot: .quad callee\n .popsection\n"
        BEGIN_SYMBOL(stub)
        "std 2, 24(1)\n ld 12, .Lslot@toc(2)\n mtctr 12\n bctr\n"
        END_SYMBOL(stub)

        BEGIN(caller) PROLOGUE "bl stub\n ld 2, 24(1)\n" EPILOGUE END(caller));
/* clang-format on */

int main(void)
{
    return caller(6) != 7;
}
