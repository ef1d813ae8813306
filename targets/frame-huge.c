/*
 * @purpose A frame whose size needs a register, far beyond the stack that perf copies.
 * @tags frames frame-size
 */
/* Enough for stack-clash probes to become a loop, even at arm64's 64 KiB apart. */
#define LOCAL_BYTES 340000
#include "sized-frame.h"
