/*
 * @purpose The program's own _start has no frame and no rule, so by its CFI it is its own caller.
 * @tags assembly outermost
 * @cflags -nostartfiles
 * @from _start
 * @profiles O2
 * @since 2
 */
#include "own-start.h"

/* clang-format off */
__asm__(BEGIN(_start)
        CALL(run)
        ILLEGAL_WORD
        END(_start));
/* clang-format on */
