/*
 * @purpose A stack is copied elsewhere while its frames are live, as Go does to grow one.
 * @tags assembly stacks
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"

#include <string.h>

/*
 * > main
 * > main;grows
 * > main;grows;copy_stack
 * > main;grows;move_to
 * > main;grows;original_stack
 */

SHARED_WITH_ASSEMBLY void grows(void);

static char other[16 * 1024] __attribute__((aligned(16)));
static char *original, *moved, *top;
static int ran_on_other;

SHARED_WITH_ASSEMBLY DISTINCT char *copy_stack(char *sp)
{
    original = sp;
    size_t live = (top - sp + 15) / 16 * 16;
    moved = other + sizeof other - live;
    return OPAQUE(memcpy(moved, sp, live));
}

SHARED_WITH_ASSEMBLY DISTINCT char *original_stack(const char *sp)
{
    ran_on_other = sp == moved;
    return original;
}

/* clang-format off */
__asm__(BEGIN_LEAF(move_to)
        MOVE(SP, ARGUMENT)
        RETURN
        END(move_to)

        BEGIN(grows)
        PROLOGUE
        MOVE(ARGUMENT, SP)
        CALL(copy_stack)
        CALL(move_to)
        MOVE(ARGUMENT, SP)
        CALL(original_stack)
        CALL(move_to)
        EPILOGUE
        END(grows));
/* clang-format on */

int main(int count, char **arguments)
{
    /* Every frame lies below the arguments. */
    top = (char *)(arguments + count);
    grows();
    return !ran_on_other;
}
