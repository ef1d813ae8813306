/* The cfi column: each row that execution meets, held against the truth. No unwinder runs. */
#pragma once

#include "harness/judge/tally.h"

/* What one snapshot shows of the row of one of its frames. */
struct row_check {
    size_t level;
    bool judged; /* the frame has a true caller */
    const struct cfi_row *row;
    uint64_t wrong;
    uint64_t untested; /* those that the truth can't speak of here */
    bool wrong_signing;
};

static inline bool row_check_fails(const struct row_check *check)
{
    return check->judged && (!check->row || check->wrong || check->wrong_signing);
}

/* Of the innermost frame, or of its caller's at level 1. The snapshot must be a judged one. */
struct row_check check_row(const struct replay *replay, size_t level);
/* The address of the instruction whose row that is: the snapshot's own, or its caller's call. */
uint64_t checked_instruction(const struct replay *replay, size_t level);
/* Says whether the snapshot is one of those at which the caller's row is checked too. */
bool meets_callers_row(const struct replay *replay);

/* Returns true if the rows are right. Otherwise the verdict has the culprit and its blame. */
bool judge_rows(struct verdict *verdict, const struct replay *replay);
bool judge_batch_rows(const struct arch *arch, const struct batch *batch, struct tally *tally,
                      GError **error);
