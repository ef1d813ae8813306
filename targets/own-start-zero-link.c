/*
 * @purpose The program's own _start has no CFI, and ends the chain with a return address of 0.
 * @tags assembly outermost
 * @cflags -nostartfiles
 * @from _start
 * @profiles O2
 * @since 2
 */
#include "own-start.h"

/* clang-format off */
__asm__(BEGIN_SYMBOL(_start) GLOBAL_ENTRY(_start)
        SET(SCRATCH, 0) WRITE_LINK(SCRATCH)
        GROW GROW SAVE_LINK
        CALL(run)
        ILLEGAL_WORD
        END_SYMBOL(_start));
/* clang-format on */
