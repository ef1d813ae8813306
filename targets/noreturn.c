/*
 * @purpose A function ends in a call, so its return address is the entry of one that already ran.
 * @tags calls noreturn assembly
 */
#include "assembly.h"

#include <unistd.h>

SHARED_WITH_ASSEMBLY _Noreturn void ends_in_call(void (*function)(void));
SHARED_WITH_ASSEMBLY long neighbour(long value);

static DISTINCT void finish(void)
{
    _exit(neighbour(3) != 4);
}

/* Assembly, since a compiler may put padding, a trap or a literal pool after the call. */
/* clang-format off */
__asm__(BEGIN(ends_in_call)
        PROLOGUE
        CALL_POINTER(ARGUMENT)
        END(ends_in_call)

        BEGIN_LEAF(neighbour)
        ADD(ARGUMENT, ARGUMENT, 1)
        RETURN
        END(neighbour));
/* clang-format on */

int main(void)
{
    if (neighbour(1) != 2)
        return 1;
    ends_in_call(finish);
}
