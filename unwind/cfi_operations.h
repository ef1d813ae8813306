/* Decodes the DWARF expressions that CFI may have. */
#pragma once

#include "unwind/cfi_program.h"

/*
 * Appends a Dwarf_Op for each operation of a rule's expression. An address is the file's own.
 * Returns false if one is cut short, or has no meaning in CFI.
 */
bool cfi_read_operations(const struct cfi_state *state, const struct stated_rule *rule,
                         GArray *operations);
