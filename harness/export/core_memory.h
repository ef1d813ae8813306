/* The memory of an exported core file. */
#pragma once

#include "harness/export/sysroot.h"

struct core_range {
    uint64_t address;
    uint32_t flags; /* PF_R and the like */
    GBytes *bytes;
};

/*
 * Ranges by rising address: what the snapshot holds, the vDSO, each file's first page, and the
 * list of libraries that a debugger expects of the loader. The files must be in the target.
 */
GArray *core_memory(const struct snapshot *snapshot, const struct module *program,
                    const struct export_target *target);

/* Where the module's ELF header is. */
uint64_t module_base(const struct module *module);
