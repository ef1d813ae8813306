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

/* Enough for the frames of grows and main. */
#define LIVE_BYTES 512

SHARED_WITH_ASSEMBLY void grows(void);

static char other[16 * 1024] __attribute__((aligned(16)));
static char *original;
static int ran_on_other;

SHARED_WITH_ASSEMBLY DISTINCT char *copy_stack(char *sp)
{
    original = sp;
    return OPAQUE(memcpy(other + sizeof other - LIVE_BYTES, sp, OPAQUE(LIVE_BYTES)));
}

SHARED_WITH_ASSEMBLY DISTINCT char *original_stack(const char *sp)
{
    ran_on_other = sp == other + sizeof other - LIVE_BYTES;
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

int main(void)
{
    grows();
    return !ran_on_other;
}
