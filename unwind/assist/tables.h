/*
 * One searchable table of all of a module's CFI, for libraries that look only where
 * PT_GNU_EH_FRAME points. It is an .eh_frame_hdr, followed by the entries of .debug_frame in
 * .eh_frame's format. The entries of .eh_frame itself stay where they are.
 */
#pragma once

#include "unwind/elf_file.h"

/* Says whether the file has CFI that its own header doesn't lead to. */
bool tables_are_needed(struct elf_file *file);

/* The bytes to show at `address`, which is within 2 GiB of the module. */
GBytes *tables_build(struct elf_file *file, uint64_t bias, uint64_t address);
