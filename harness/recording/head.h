/* What a recording says of itself, in its HEAD and TAIL. docs/formats.md lists the keys. */
#pragma once

#include "arch/arch.h"
#include "harness/support/guest_ending.h"
#include "harness/support/versions.h"

#define DEFAULT_CPU "default"
/* QEMU's -seed, which also decides the keys that sign return addresses. */
#define GUEST_SEED "1"

/* Any string may be NULL. A head that is being filled in borrows its strings. */
struct head {
    const char *program, *test_case, *profile;
    struct versions tools;
    const char *capture; /* "plugin" or "gdb" */
    const char *cpu;     /* QEMU's -cpu or DEFAULT_CPU, if stepwind started QEMU with GUEST_SEED */
    uint64_t stride;     /* or 0 */
    bool emulated;       /* the vDSO and the signal frames are QEMU's, and not a kernel's */
    bool has_seed;
    int64_t seed; /* of a random program */
    bool lacks_truth;
    const char *imported_from;
    const char *damage; /* why the file that was imported could not be read to its end */
    GArray *excerpt; /* uint64_t: the numbers that its snapshots had before; NULL if it is whole */
    void *parsed;    /* what it was read from: that owns the strings, and keeps unknown keys */
};

/* Returns false unless it is a JSON object. `arch` gets NULL for an unknown architecture. */
bool head_parse(struct head *head, const struct arch **arch, GBytes *json);
char *head_json(const struct head *head, const struct arch *arch);
void head_clear(struct head *head);
AUTO_CLEARED(head, head_clear)

/* As in struct batch. It is interned. */
const char *head_signer(const struct head *head, const struct arch *arch);

static inline const char *head_program(const struct head *head, const char *fallback)
{
    return head->program ? head->program : fallback;
}

/* The case, or else the program. */
static inline const char *head_name(const struct head *head, const char *fallback)
{
    return head->test_case ? head->test_case : head_program(head, fallback);
}

/* Why there are no more snapshots, or "" if it doesn't say. NULL unless it is a JSON object. */
char *tail_parse_ending(GBytes *json);
/* How the guest ended, or NULL if it doesn't say. */
struct guest_ending *tail_parse_guest(GBytes *json);
/* `guest` may be NULL. */
char *tail_json(const char *ending, uint64_t snapshots, const struct guest_ending *guest);
