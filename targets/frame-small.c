/*
 * @purpose A frame that one instruction makes.
 * @tags frames frame-size
 */
#define LOCAL_BYTES 24
#include "sized-frame.h"
