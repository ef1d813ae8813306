/* A DWARF unwinder that decodes each row once. It reports the pc and sp of every frame. */
#pragma once

#include "unwind/unwinder.h"

extern const struct sw_unwinder cached_unwinder;
