/*
 * @purpose A tail call after an epilogue, in assembly, so that it exists at -O0 and on csky too.
 * @tags calls tail-call assembly
 * @profiles O0 O2 fp
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long vanishing(long value);

SHARED_WITH_ASSEMBLY DISTINCT long twice(long value)
{
    return 2 * value;
}

/* clang-format off */
__asm__(BEGIN(successor)
        PROLOGUE
        CALL(twice)
        EPILOGUE
        END(successor)

        BEGIN(vanishing)
        PROLOGUE
        CALL(twice)
        POP_LINK
        CLOSE_FRAME
        JUMP(successor)
        END(vanishing));
/* clang-format on */

int main(void)
{
    return vanishing(2) != 8;
}
