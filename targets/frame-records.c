/*
 * @purpose Assembly builds the very records that the kernel's walk follows, as csky's GCC can't.
 * @tags assembly frame-pointer
 * @from outer
 * @profiles O0 O2 fp
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long outer(long count);

/* The walk is exact at every instruction of the leaf's loop. */
/* clang-format off */
#define OPEN_RECORD PROLOGUE PUSH_FP ADD(FP, SP, RECORD_OFFSET)
#define CLOSE_RECORD POP_LINK POP_FP CLOSE_FRAME

/* ppc64's walk reports the link register and then every record, so its leaf must have none. */
#ifdef __powerpc64__
#define LEAF_BODY SPIN(ARGUMENT)
#else
#define LEAF_BODY OPEN_RECORD SPIN(ARGUMENT) CLOSE_RECORD
#endif

__asm__(BEGIN_LEAF(leaf) LEAF_BODY RETURN END(leaf)
        BEGIN(inner) OPEN_RECORD CALL(leaf) CLOSE_RECORD RETURN END(inner)
        BEGIN(outer) OPEN_RECORD CALL(inner) CLOSE_RECORD RETURN END(outer));
/* clang-format on */

int main(void)
{
    return outer(100) != 0;
}
