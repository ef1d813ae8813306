/*
 * @purpose The program's own _start doesn't mark its return address undefined, so a walk may loop.
 * @tags assembly outermost
 * @cflags -nostartfiles
 * @from _start
 * @profiles O0 O2 fp static
 */
#include "own-start.h"

/* clang-format off */
__asm__(BEGIN(_start)
        OPEN_FRAME
        CALL(run)
        ILLEGAL_WORD
        END(_start));
/* clang-format on */
