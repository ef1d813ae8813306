/*
 * @purpose A frame too large for some immediates, made in two steps around the register saves.
 * @tags frames frame-size
 */
#define LOCAL_BYTES 5000
#include "sized-frame.h"
