/*
 * @purpose The CFI is in a .debug_frame that is compressed with Zstandard.
 * @tags cfi dwarf
 * @cflags -fno-asynchronous-unwind-tables -fno-unwind-tables -Wl,--compress-debug-sections=zstd
 * @profiles O2
 * @skip[csky] set-up builds its linker without Zstandard
 * @since 2
 */
#include "debug-frame.h"
