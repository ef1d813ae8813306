/* Rows of CFI, and what they yield for a frame. */
#pragma once

#include "unwind/cfi_program.h"
#include "unwind/frame.h"

enum rule_kind {
    RULE_UNDEFINED, /* said so, or left unsaid of a register that calls don't preserve */
    RULE_SAME,
    RULE_SAVED_AT, /* the expression gives an address */
    RULE_VALUE,    /* it gives the value */
};

struct rule {
    enum rule_kind kind;
    uint64_t reads;     /* the registers that it needs, the CFA's among them */
    bool simple;        /* one register, or the CFA, and an offset */
    bool is_expression; /* it is stated as one, however simple */
    bool malformed;     /* it is undefined because its expression can't be decoded */
    size_t count;
    Dwarf_Op *operations; /* only DW_OP_bregx reads a register, and it gives the index */
};

/* What is unusual in how an FDE is stored. */
enum rare_form {
    FORM_64_BIT = 1 << 0,
    FORM_ENCODING = 1 << 1,     /* its addresses are in another form than its section's usual one */
    FORM_AUGMENTATION = 1 << 2, /* its CIE has a letter that compilers don't write */
    FORM_POINTER = 1 << 3,      /* or has a personality or an LSDA in a form that they don't */
    FORM_VERSION = 1 << 4,      /* or is of version 4, in .eh_frame */
};

struct cfi_row {
    uint64_t start, end; /* in the file's own addresses */
    bool debug_frame;    /* from .debug_frame, and not .eh_frame */
    bool signal_frame;
    int return_column; /* a register, or NO_REGISTER for a column that stands for none */
    struct rule cfa;
    struct rule rules[MAX_REGISTERS]; /* the pc's is that of the return column */
    struct rule signing;   /* for cfi_says_signed(); undefined where nothing has been said */
    uint64_t rare_opcodes; /* as in struct cfi_state */
    uint8_t rare_forms;
    uint8_t encoding; /* the DW_EH_PE_ form of the FDE's addresses */
};

/* The row in force at one of the file's own addresses, or NULL. It lives as long as the file. */
const struct cfi_row *cfi_row_at(struct elf_file *file, uint64_t address);
/* Why there is no row. If an FDE is there but can't be read, `opcode` is where the reading stops.
 */
enum cfi_status cfi_status_at(struct elf_file *file, uint64_t address, uint8_t *opcode);

/*
 * Reads only some rules of a row, and keeps nothing: whole rows would make a cold walk slow.
 * Opening sets all of `row` but its `rules` and `signing`. The file must not be in use by another
 * thread.
 */
struct cfi_reader {
    struct elf_file *file;
    const struct arch *arch;
    struct cfi_state state;
    uint64_t done; /* the registers whose rules have been read */
    struct cfi_row row;
};

/* Returns false if no row covers the address, and then there is nothing to close. */
bool cfi_reader_open(struct cfi_reader *reader, struct elf_file *file, uint64_t address);
const struct rule *cfi_reader_rule(struct cfi_reader *reader, int index);
void cfi_reader_close(struct cfi_reader *reader);

/* The row says that the frame has no caller. Only the pc's rule need have been read. */
static inline bool cfi_marks_outermost(const struct arch *arch, const struct cfi_row *row)
{
    return row->rules[arch->pc].kind == RULE_UNDEFINED &&
           (row->return_column == arch->link || row->return_column == NO_REGISTER);
}

/* What a rule is applied to. */
struct cfi_context {
    const struct arch *arch;
    const struct frame *frame;
    uint64_t bias;
    bool (*read)(const void *memory, uint64_t address, size_t size, uint64_t *value);
    const void *memory;
};

/* These return false if a register or memory is missing, or the expression is malformed. */
bool cfi_cfa(const struct cfi_row *row, const struct cfi_context *context, uint64_t *cfa);
/* The value of a rule's expression: for RULE_SAVED_AT, the address. */
bool cfi_evaluate(const struct cfi_row *row, const struct rule *rule,
                  const struct cfi_context *context, uint64_t *value);
/* The value that a register has in the caller. The pc comes without its signature. */
bool cfi_recover(const struct cfi_row *row, int index, const struct cfi_context *context,
                 uint64_t *value);
/* The same, but a return address keeps its signature. */
bool cfi_recover_signed(const struct cfi_row *row, int index, const struct cfi_context *context,
                        uint64_t *value);
/*
 * Whether the row says that the return address is signed, in any of the ways to say so. A signature
 * can be all zeros, so only the other mistake shows in one snapshot: see cfi_omits_signature().
 */
bool cfi_says_signed(const struct cfi_row *row, const struct cfi_context *context);
/* The return address that the row finds has a signature, and the row says that it has none. */
bool cfi_omits_signature(const struct cfi_row *row, const struct cfi_context *context);
