/* The code, names and CFI of the program that is being walked. Addresses are those of the run. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/snapshot.h"
#include "unwind/unwinder.h"

/* An executable segment. */
struct code_span {
    uint64_t start, size;
    const uint8_t *bytes;
    bool extended; /* as in struct elf_file */
};

struct program {
    const struct arch *arch;
    const struct sw_module *modules;
    size_t module_count;
    struct elf_file **files;    /* one for each module, opened on first use */
    GHashTable *dead_ends;      /* see is_dead_end(); NULL until there is one */
    GHashTable *proofs;         /* see program_finding(); likewise */
    const struct sw_walk *walk; /* the walk in progress, which supplies all other memory; or NULL */
    struct code_span last_span; /* where code was last read */
};

/* Returns false for a target that isn't one of ours. */
bool program_init(struct program *program, const struct sw_target *target,
                  const struct sw_module *modules, size_t count);
void program_clear(struct program *program);

/* These return NULL where there is none. */
const struct sw_module *program_module(const struct program *program, uint64_t address);
struct elf_file *program_file(struct program *program, const struct sw_module *module);
const struct cfi_row *program_row(struct program *program, uint64_t address);

struct function {
    uint64_t start, end; /* both 0 if no symbol covers the address */
    bool stub;           /* written by the linker */
    bool fragment;       /* split from another function, and entered with that one's frame */
};

struct function program_function(struct program *program, uint64_t address);

/* Copies up to `size` bytes of code, and returns how many there are. */
size_t program_code(struct program *program, uint64_t address, uint8_t *code, size_t size);
bool program_decode(struct program *program, uint64_t address, struct instruction *out);
/* Finds the call that would return to an address. */
bool program_call_before(struct program *program, uint64_t address, struct instruction *call);

/* What applies a row to a frame. */
struct cfi_context program_context(const struct program *program, const struct frame *frame);
