/* Loads and stores as a reader of disassembly needs them, beyond what `struct transfer` holds. */
#pragma once

#include "arch/arch.h"

/* One register moved to or from base + index + offset. Either term may be NO_REGISTER. */
struct access {
    bool store;
    int base, index;
    int64_t offset;
    int moved;     /* NO_REGISTER for one that isn't in the table */
    char name[16]; /* of such a register or pair, if calls preserve it; otherwise empty */
};

/* Returns false unless the instruction is a load or store that has no `transfer`. */
bool arch_other_access(const struct arch *arch, const uint8_t *bytes,
                       const struct instruction *instruction, struct access *out);
