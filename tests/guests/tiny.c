/* A whole program with no libc, for recordings of a few kilobytes. It needs -nostdlib -static. */
#include "assembly.h"
#include "system-call.h"

static DISTINCT long leaf(long value)
{
    return 2 * value;
}

static DISTINCT long sized(long size)
{
    char *bytes = __builtin_alloca(size);
    ESCAPE(bytes);
    return OPAQUE(leaf(size));
}

SHARED_WITH_ASSEMBLY DISTINCT void run(void)
{
    system_call(SYS_exit_group, sized(300) != 600, 0, 0, 0);
}

/* clang-format off */
__asm__(BEGIN(_start)
        ".cfi_undefined " TEXT(LINK_COLUMN) "\n"
        OPEN_FRAME
        CALL(run)
        ILLEGAL_WORD
        END(_start));
/* clang-format on */
