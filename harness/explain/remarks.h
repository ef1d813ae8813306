/* What an instruction does to control and to the frame, from its bytes and not from its text. */
#pragma once

#include "harness/explain/disassembly.h"

/* "call", "saves ra at sp + 8; sp -= 16" and the like, or "". */
char *line_remark(const struct disassembly *code, size_t index);
/* It moves sp, or saves or restores the return address or the frame pointer. */
bool shapes_frame(const struct disassembly *code, size_t index);
