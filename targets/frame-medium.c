/*
 * @purpose A frame too large for most immediates, which takes two steps or a register to make.
 * @tags frames frame-size
 */
#define LOCAL_BYTES 5000
#include "sized-frame.h"
