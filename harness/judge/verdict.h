/* Holds one walk against the truth. */
#pragma once

#include "harness/worker/walks.h"
#include "unwind/cfi.h"

enum mismatch_kind {
    KIND_TRUNCATED,
    KIND_MISSING_FRAME,
    KIND_EXTRA_FRAME,
    KIND_WRONG_FRAME,
    KIND_CRASH,
    KIND_HANG,
};

enum blame {
    BLAME_UNWINDER,
    BLAME_TABLES,
    BLAME_NO_TABLES,
    BLAME_EMULATOR,
    BLAME_METHOD,
    BLAME_UNKNOWN,
};

/* How a walk ended, whether or not it was exact. */
enum ending {
    ENDING_CLEAN,   /* at the end of the true chain, and saying so */
    ENDING_ERROR,   /* it said that it could not go on, or it crashed or hung */
    ENDING_SILENT,  /* short of the end or off the chain, as if all were well */
    ENDING_OVERRUN, /* beyond the end of the true chain */
    ENDING_COUNT,
};

extern const char *const kind_names[], *const blame_names[], *const ending_names[];

struct verdict {
    size_t agreed; /* how many frames are right, from level 0 */
    enum ending ending;
    /* The rest is set only for a mismatch. */
    enum mismatch_kind kind;
    size_t culprit;            /* a level of the true chain */
    uint64_t needed;           /* the registers that its step got wrong or lost */
    const struct cfi_row *row; /* in force there, or NULL */
    enum blame blame;
    const char *cause; /* a name in results/causes.ini */
};

/* Returns true if the walk is exact. Otherwise it sets `kind`, and the culprit is still to find. */
bool verdict_compare(struct verdict *verdict, const struct replay *replay, const struct walk *walk);
/* Finds the culprit, the blame and the cause of a mismatch. */
void verdict_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                   const struct column *column, uint64_t stack_size);

/* The cause of a mismatch that vanishes when the unwinder's caches are cold. */
#define CAUSE_STALE_CACHE "stale-cache"

/* The row that an unwinder should find for a true frame, or NULL, and what to apply it to. */
const struct cfi_row *true_frame_row(const struct replay *replay, size_t level,
                                     struct cfi_context *context);
