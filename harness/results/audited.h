/* What `stepwind audit` found in one file. Every string in it is interned. */
#pragma once

#include "harness/results/cell.h"
#include "harness/support/json_fields.h"

/* The wrong instructions of one function that share a cause. */
struct fault {
    const char *function;
    uint64_t address; /* of the first */
    uint64_t instructions;
    enum cause cause;
    const char *name; /* as in struct mismatch_key */
};

/* A function that got no verdict on its rows. */
struct open_function {
    const char *function;
    uint64_t address;   /* the first instruction that is undecided, or has no row */
    const char *reason; /* NULL if it has no CFI */
    const char *name;
};

struct audited_file {
    const char *path;
    const char *arch;  /* NULL if it couldn't be read that far */
    const char *error; /* why it was refused, or NULL */
    uint64_t functions, right, wrong, undecided, without_cfi;
    uint64_t stubs; /* the linker's, with no CFI; they don't count as functions */
    uint64_t right_instructions, wrong_instructions, undecided_instructions;
    GPtrArray *faults, *undecided_functions, *functions_without_cfi;
};

extern const struct field audited_fields[];

/* The profile and the unwinder of an audit's cells. */
#define AUDIT_COLUMN "audit"

/*
 * The same as a cell, for baselines and reports: each instruction that was decided stands for a
 * snapshot. Unless the file `sets_status`, its faults are `elsewhere`.
 */
struct cell *audited_cell(const struct audited_file *file, const char *name, bool sets_status);
