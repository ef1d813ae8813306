/*
 * @purpose The CFI is in a .zdebug_frame, as GNU tools once named a compressed section.
 * @tags cfi dwarf
 * @cflags -fno-asynchronous-unwind-tables -fno-unwind-tables -Wl,--compress-debug-sections=zlib-gnu
 * @profiles O2
 * @since 2
 */
#include "debug-frame.h"
