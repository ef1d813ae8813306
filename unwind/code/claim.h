/* What a row of CFI says, in the terms of code analysis. */
#pragma once

#include "unwind/code/program.h"
#include "unwind/code/value.h"

enum signing_claim {
    SAYS_UNSIGNED,
    SAYS_SIGNED,
    SAYS_IT_DEPENDS,
};

struct claim {
    uint64_t start, end;
    bool signal_frame;
    bool outermost; /* it says that there is no caller */
    int return_column;
    enum signing_claim signing;
    uint64_t registers;   /* those whose rules were read */
    struct layout layout; /* unknown where a rule is more than a sum and a load */
};

/* A register's rule. One with no rule, or an undefined one, keeps its value. */
struct value claimed_value(struct cfi_reader *reader, int index);

/* Reads the rules of some registers, the pc among them. The rest of the layout stays unset. */
void claim_read(struct claim *claim, struct cfi_reader *reader, uint64_t registers);
/* With the rules of a whole layout. Returns NULL if no row covers the address. */
struct claim *claim_new(struct program *program, uint64_t address);

/* Either may be NULL. */
bool claims_agree(const struct claim *left, const struct claim *right);
/* It says what holds when a function has just been called. */
bool claim_is_for_entry(const struct arch *arch, const struct claim *claim);
