/* Linux's signal trampoline and the frame that it returns through. */
#ifndef CSKY_SIGNAL_FRAME_H
#define CSKY_SIGNAL_FRAME_H

#include "libunwind_i.h"

/* Code that can't be read is not the trampoline. */
HIDDEN bool csky_is_in_trampoline(struct dwarf_cursor *dwarf);

/* Points every register at its slot in the signal frame, which starts at the trampoline's sp. */
HIDDEN void csky_locate_interrupted_registers(struct dwarf_cursor *dwarf, unw_word_t sp);

#endif
