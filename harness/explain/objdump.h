/* The text of instructions, from the architecture's own objdump. */
#pragma once

<<<<<<< HEAD:harness/toolchain/objdump.h
#include "harness/explain/routine.h"
#include "harness/toolchain/tools.h"

/* The one in the cache, or else a cross objdump on PATH, or NULL. Nothing is set up for it. */
char *find_objdump(struct tools *tools, const struct arch *arch);
/* A table from the routine's addresses to their text, with no comments. */
GHashTable *disassemble(const char *objdump, const struct routine *routine, GError **error);
=======
#include "harness/explain/disassembly.h"

/* The one in the cache, or else a cross objdump on PATH, or NULL. Nothing is set up for it. */
char *find_objdump(const struct arch *arch);
/* A table from the code's addresses to their text, with no comments. */
GHashTable *disassemble(const char *objdump, const struct disassembly *code, GError **error);
>>>>>>> bda258c (Make an explanation and a listing values that report/ renders):harness/explain/objdump.h
