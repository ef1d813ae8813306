/* CFI rules in words, and source lines. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/snapshot.h"

/* "sp", "sp + 16" or "CFA - 8". */
char *offset_text(const char *base, int64_t offset);
/* "sp + 16 + 8 * vg", with a load written as "[sp + 8]". */
char *expression_text(const struct arch *arch, const struct rule *rule);
/* The rule of one register: "saved at CFA - 8", "still in ra" and the like. */
char *rule_text(const struct arch *arch, const struct cfi_row *row, int index);
/* "file.c:12", or NULL. */
char *source_line(const struct module *module, uint64_t address);
