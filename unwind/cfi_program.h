/* The DW_CFA instructions of an FDE, and the state that they reach at an address. */
#pragma once

#include "unwind/cfi_section.h"

/* Those that dwarf.h lacks. They exist where the architecture has a signing column. */
enum {
    CFA_SET_RA_STATE = 0x2b,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
};

enum cfi_status {
    CFI_FOUND,
    CFI_ABSENT,         /* no FDE covers the address */
    CFI_MALFORMED,      /* one does, but its instructions break DWARF's rules */
    CFI_UNKNOWN_OPCODE, /* or it has an instruction that stepwind doesn't know */
};

struct cfi_instruction {
    uint8_t opcode;  /* without the operand that some hold in their low bits */
    bool has_column; /* it gives `column` a rule */
    uint64_t column;
    uint64_t operand; /* an offset, already multiplied; a distance, an address or a register */
    struct cursor block;
};

/* Reads the next instruction. Returns CFI_FOUND, or what is wrong with it. */
enum cfi_status cfi_read_instruction(const struct cfi_section *section,
                                     const struct cfi_entry *entry, struct cursor *cursor,
                                     struct cfi_instruction *instruction);
/* Such as "DW_CFA_def_cfa_sf", or NULL for one that is unknown. */
const char *cfi_opcode_name(unsigned opcode);

enum stated_kind {
    STATED_NOT,
    STATED_UNDEFINED,
    STATED_SAME,
    STATED_OFFSET,
    STATED_VALUE_OFFSET,
    STATED_REGISTER,
    STATED_EXPRESSION,
    STATED_VALUE_EXPRESSION,
    STATED_CONSTANT, /* only for the signing state */
};

/* A rule as the FDE states it. */
struct stated_rule {
    enum stated_kind kind;
    uint32_t size;  /* of an expression */
    uint64_t value; /* an offset, a DWARF register, a constant, or an expression's offset */
};

struct stated_row {
    struct stated_rule cfa; /* a register, plus `cfa_offset`; or an expression */
    uint64_t cfa_offset;
    struct stated_rule signing;
    struct stated_rule rules[MAX_REGISTERS]; /* the pc's is that of the return column */
};

struct cfi_state {
    const struct cfi_section *section;
    struct cfi_entry entry;
    uint64_t start, end;   /* of the row */
    uint64_t rare_opcodes; /* a bit for each that was read, of those that compilers seldom emit */
    uint8_t last_opcode;
    struct stated_row row;
};

/* The caller holds the file's lock, or has the file to itself. */
enum cfi_status cfi_state_at(struct elf_file *file, uint64_t address, struct cfi_state *state);
