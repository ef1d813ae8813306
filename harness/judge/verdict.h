/* Holds one walk against the truth. */
#pragma once

#include "harness/judge/levels.h"
#include "harness/results/cell.h"
#include "unwind/cfi.h"

struct verdict {
    size_t agreed; /* how many frames are right, from level 0 */
    enum ending ending;
    /* The rest is set only for a mismatch or a flaw. */
    enum mismatch_kind kind;
    size_t shown;              /* for a flaw, the level of the walk that has it */
    size_t culprit;            /* a level of the true chain */
    uint64_t needed;           /* the registers that its step got wrong or lost */
    const struct cfi_row *row; /* in force there, or NULL */
    enum blame blame;
    enum cause cause;
    enum cause otherwise; /* takes the place of `zero-frame-pointer`, if the experiment says so */
    const struct levels *levels; /* of the walk, or NULL */
};

/* Returns true if the walk is exact. Otherwise it sets `kind`, and the culprit is still to find. */
bool verdict_compare(struct verdict *verdict, const struct replay *replay, const struct walk *walk);
/* The same, with the levels of this walk or NULL. */
bool verdict_compare_levels(struct verdict *verdict, const struct replay *replay,
                            const struct walk *walk, const struct levels *levels);
/* Whether a wrong walk is right but for the innermost caller, which is missing or replaced. */
bool loses_only_caller(const struct replay *replay, const struct walk *walk);
/* Finds the culprit, the blame and the cause of a mismatch. */
void verdict_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                   const struct column *column, uint64_t stack_size);

/* Likewise, for the `needed` registers that the step through `culprit` got wrong. */
void verdict_blame_step(struct verdict *verdict, const struct replay *replay,
                        const struct walk *walk, const struct column *column, uint64_t stack_size);
/* Likewise, for the culprit's `row`, which is missing or gets the `needed` registers wrong. */
void verdict_blame_row(struct verdict *verdict, const struct replay *replay);
/* Likewise, for a walk that has the whole true chain, and doesn't end cleanly there. */
void verdict_blame_end(struct verdict *verdict, const struct replay *replay,
                       const struct walk *walk, const struct column *column, uint64_t stack_size);
/* Likewise, for a frame that is wrongly marked as a signal's, or as none. */
void verdict_blame_mark(struct verdict *verdict, const struct replay *replay,
                        const struct walk *walk, const struct column *column);

/* The first two pcs of a chain from the level at which it parts from another, if it has them. */
struct chain_rest {
    size_t depth;
    uint64_t pcs[2];
};

struct chain_rest walk_rest(const struct walk *walk, size_t level, int pc);
/* The kind of a mismatch, against the truth or against the chain that prevails. */
enum mismatch_kind classify_mismatch(enum walk_end end, struct chain_rest found,
                                     struct chain_rest right);

/* The row that an unwinder should find for a true frame, or NULL, and what to apply it to. */
const struct cfi_row *true_frame_row(const struct replay *replay, size_t level,
                                     struct cfi_context *context);
