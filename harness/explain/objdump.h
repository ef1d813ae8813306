/* The text of instructions, from the architecture's own objdump. */
#pragma once

#include "harness/explain/disassembly.h"
#include "harness/toolchain/tools.h"

/* The one in the cache, or else a cross objdump on PATH, or NULL. Nothing is set up for it. */
char *find_objdump(struct tools *tools, const struct arch *arch);
/* A table from the code's addresses to their text, with no comments. */
GHashTable *disassemble(const char *objdump, const struct disassembly *code, GError **error);
