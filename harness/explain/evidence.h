/* A frame's CFI row in words, beside where its caller's registers really are. */
#pragma once

#include "harness/judge/attempt.h"

#define NO_LEVEL SIZE_MAX

enum rule_check {
    CHECK_NONE, /* there is no row, or no truth */
    CHECK_RIGHT,
    CHECK_WRONG,
    CHECK_RIGHT_BUT_FOR_CFA, /* it would give the right value if the row's CFA were right */
};

struct register_evidence {
    const char *name;
    const char *rule;   /* "saved at CFA - 8" */
    const char *really; /* "at CFA - 16 (sp)", or NULL if it wasn't looked for */
    const char *also;   /* a second place that has the same value, or NULL */
    enum rule_check check;
};

struct evidence {
    size_t level; /* in the true chain; NO_LEVEL if the row is held against nothing */
    uint64_t address;
    struct place place;
    const struct cfi_row *row;  /* or NULL */
    GArray *registers;          /* struct register_evidence */
    int more_right, more_wrong; /* saved registers that are only counted */
    bool cfa_spoils_rule;       /* some rule, listed or not, is right but for the CFA */
    bool from_code;             /* it has no level, and the code shows where registers really are */
    GPtrArray *remarks;         /* sentences on what the unwinder did here */
};

/* For a level of the true chain. The attempt's mismatch, if it has one, is at that level. */
struct evidence *evidence_new(const struct replay *replay, size_t level,
                              const struct attempt *attempt);
/* Only what the row says, where the caller's registers aren't known. */
struct evidence *evidence_of_row(const struct snapshot *snapshot, uint64_t address);
void evidence_free(struct evidence *evidence);
