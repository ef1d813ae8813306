/* CFI rules in words, and source lines. The texts are never freed. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/snapshot.h"

/* "sp", "sp + 16" or "CFA - 8". */
const char *offset_text(const char *base, int64_t offset);
/* "sp + 16 + 8 * vg", with a load written as "[sp + 8]". */
const char *expression_text(const struct arch *arch, const struct rule *rule);
/* The rule of one register: "saved at CFA - 8", "still in ra" and the like. */
const char *rule_text(const struct arch *arch, const struct cfi_row *row, int index);
/* Sentences on what an FDE has that compilers seldom write. Either is NULL if there is nothing. */
const char *rare_opcodes_text(const struct cfi_row *row);
const char *rare_forms_text(const struct cfi_row *row);
/* It gives the CFA itself. */
bool rule_is_cfa(const struct rule *rule);
