/* Finds the FDE that covers an address: in .eh_frame, or else in .debug_frame. */
#pragma once

#include "unwind/cfi_section.h"

/* The usual form of the table in .eh_frame_hdr, and the only one that perf can search. */
bool cfi_has_usual_search_table(struct elf_file *file);

/* Returns the FDE's section, which lives as long as the file, or NULL. The caller holds `lock`. */
const struct cfi_section *cfi_find_entry(struct elf_file *file, uint64_t address,
                                         struct cfi_entry *entry);

void cfi_tables_free(struct cfi_tables *tables);
