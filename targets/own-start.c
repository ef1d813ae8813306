/*
 * @purpose The program's own _start doesn't mark its return address undefined, so a walk may loop.
 * @tags assembly outermost
 * @cflags -nostartfiles
 * @from _start
 * @profiles O0 O2 fp static
 */
#include "assembly.h"
#include "system-call.h"

static DISTINCT long twice(long value)
{
    return 2 * value;
}

/* Nothing here may need libc's start-up, nor riscv's global pointer. */
SHARED_WITH_ASSEMBLY DISTINCT void run(void)
{
    system_call(SYS_exit_group, twice(3) != 6, 0, 0, 0);
}

/* clang-format off */
__asm__(BEGIN(_start)
        OPEN_FRAME
        CALL(run)
        ILLEGAL_WORD
        END(_start));
/* clang-format on */
