/* Judges the CFI of every function in a program or a library, and runs nothing. */
#pragma once

#include "harness/results/audited.h"
#include "unwind/code/proof.h"
#include "unwind/code/stretches.h"

struct audit {
    struct lone_file lone;
    GPtrArray *marks;   /* for each of its ranges, what was found at each instruction */
    GArray *misentered; /* as in struct proof */
    int64_t budget;     /* so that no file takes much longer than its size suggests */
    GHashTable *wrong;  /* the cause and the entry for each wrong instruction */
};

/* Fails for a file with too much code. */
struct audit *audit_new(struct elf_file *file, GError **error);
void audit_free(void *audit);
AUTO_FREED(audit, audit_free)

/* Of the instruction that starts at an address. */
enum conclusion audit_conclusion(const struct audit *audit, uint64_t address);
/* The entry from which an instruction was proved wrong, or 0. */
uint64_t audit_entry(const struct audit *audit, uint64_t address);

/*
 * Fills in the counts of functions, the faults, and the functions that weren't decided. If `names`
 * isn't NULL, code that has any other name is left out.
 */
void audit_describe(struct audit *audit, GHashTable *names, struct audited_file *out);
