/* The counts of one cell. Tallies of separate batches merge to the same whole in any order. */
#pragma once

#include "harness/judge/verdict.h"

#include <jansson.h>

/* Mismatches with one culprit function, kind and cause. The strings are interned. */
struct mismatch_key {
    enum mismatch_kind kind;
    enum blame blame;
    const char *cause, *module, *function;
};

struct mismatch {
    struct mismatch_key key;
    uint64_t snapshots, first;
    uint64_t address;         /* of the first one's culprit, in its file */
    GHashTable *instructions; /* those that the snapshots were taken at */
};

struct tally {
    uint64_t snapshots, exact, unjudged;
    uint64_t frames, right_sp, right_registers; /* among the callers that were found */
    uint64_t endings[ENDING_COUNT];
    uint64_t stack_bytes, most_stack_bytes; /* that exact walks read */
    GHashTable *instructions, *mismatches;
};

/* One mismatch, in a form that outlives its snapshot. */
struct finding {
    struct mismatch_key key;
    uint64_t number, instruction, address;
};

struct tally *tally_new(void);
void tally_free(void *tally);
typedef struct tally tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tally, tally_free)

/* Tells instructions apart by their file and their address in it. */
uint64_t instruction_key(const struct replay *replay, uint64_t address);

void tally_walk(struct tally *tally, const struct replay *replay, const struct walk *walk,
                const struct verdict *verdict, bool exact);
struct finding finding_of(const struct replay *replay, const struct verdict *verdict);
void tally_finding(struct tally *tally, const struct finding *finding);
void tally_merge(struct tally *into, const struct tally *from);

/* Adds the counts, and the mismatches with the worst first, to a cell. */
void tally_describe(const struct tally *tally, bool has_registers, json_t *cell);
