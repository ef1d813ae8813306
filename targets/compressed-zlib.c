/*
 * @purpose The CFI is in a .debug_frame that is compressed with zlib.
 * @tags cfi dwarf
 * @cflags -fno-asynchronous-unwind-tables -fno-unwind-tables -gz=zlib
 * @profiles O2
 * @since 2
 */
#include "debug-frame.h"
