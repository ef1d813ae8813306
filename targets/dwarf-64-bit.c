/*
 * @purpose The compiler itself writes .debug_frame in 64-bit DWARF.
 * @tags cfi dwarf
 * @cflags -fno-asynchronous-unwind-tables -fno-unwind-tables -gdwarf64 -fno-dwarf2-cfi-asm
 * @profiles O2
 * @skip[csky] GCC has no 64-bit DWARF for a 32-bit target; dwarf-debug-frame has
 * @since 2
 */
#include "debug-frame.h"
