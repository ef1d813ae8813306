/* The counts of one cell. Tallies of separate batches merge to the same whole in any order. */
#pragma once

#include "harness/judge/verdict.h"

struct counted_mismatch {
    struct mismatch mismatch;
    GHashTable *instructions; /* those that the snapshots were taken at, or a flaw's culprits */
    uint64_t last;            /* the snapshot that was counted last, plus one */
    GHashTable *parts;        /* the same for each name, if the key has no symbol; or NULL */
};

struct tally {
    struct scores scores;                   /* but for the distinct instructions */
    uint64_t stack_bytes, most_stack_bytes; /* that exact walks read */
    uint64_t unjudged[UNJUDGED_COUNT];
    GHashTable *instructions, *mismatches;
    GPtrArray *losses;
    bool threaded;
};

/* One mismatch or flaw, in a form that outlives its snapshot. */
struct miss {
    struct mismatch_key key;
    size_t agreed, culprit; /* as in its verdict */
    uint64_t number, instruction, address;
    bool outer;
};

struct tally *tally_new(void);
void tally_free(void *tally);
AUTO_FREED(tally, tally_free)

/* Tells instructions apart by their file and their address in it. */
uint64_t instruction_key(const struct replay *replay, uint64_t address);

static inline uint64_t file_instruction_key(uint64_t file, uint64_t address)
{
    return address ^ (file + 1) << 48;
}

/* The number of its file in the recording, or UINT64_MAX. */
static inline uint64_t file_of_instruction_key(uint64_t key)
{
    return (key >> 48) - 1;
}

void tally_walk(struct tally *tally, const struct replay *replay, const struct walk *walk,
                const struct verdict *verdict, bool exact);
void tally_unjudged(struct tally *tally, const struct replay *replay);
/* The loss of one snapshot whose truth is lost. */
struct loss loss_of(const struct replay *replay);
/* The key of a culprit that is at this address. */
struct mismatch_key key_at(const struct snapshot *snapshot, uint64_t address,
                           enum mismatch_kind kind, enum blame blame, enum cause cause);
struct miss miss_of(const struct replay *replay, const struct verdict *verdict);
void tally_miss(struct tally *tally, const struct miss *miss);
void tally_merge(struct tally *into, const struct tally *from);

/* Gives a cell the scores, the losses, and the mismatches and flaws with the worst first. */
void tally_describe(const struct tally *tally, struct cell *cell);
