/* Judges the CFI of every function in a program or a library, and runs nothing. */
#pragma once

#include "harness/results/audited.h"
#include "unwind/code/proof.h"

struct audit {
    struct elf_file *file;
    struct sw_module module;
    struct program program; /* of that one module, at its own addresses */
    GArray *ranges;         /* the code, with what was found at each instruction */
    bool has_sections;      /* without them, the ranges may hold data too */
    GHashTable *wrong;      /* the cause and the entry for each wrong instruction */
};

/* Fails for a file with too much code. */
struct audit *audit_new(struct elf_file *file, GError **error);
void audit_free(void *audit);
AUTO_FREED(audit, audit_free)

/* Of the instruction that starts at an address. */
enum outcome audit_outcome(const struct audit *audit, uint64_t address);
/* The entry from which an instruction was proved wrong, or 0. */
uint64_t audit_entry(const struct audit *audit, uint64_t address);

/* Fills in the counts of functions, the faults, and the functions that weren't decided. */
void audit_describe(struct audit *audit, struct audited_file *out);
