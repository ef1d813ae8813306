/* The result for one architecture, case, profile and unwinder. Every string in it is interned. */
#pragma once

#include "harness/results/causes.h"
#include "harness/results/stack_needs.h"
#include "harness/support/guest_ending.h"
#include "harness/support/list.h"
#include "harness/support/unjudged.h"

#include <stdint.h>

enum cell_status {
    CELL_PASS,
    CELL_XFAIL,
    CELL_SKIP,
    CELL_FAIL,
    CELL_XPASS,
    CELL_ERROR,
    CELL_DRIFT, /* it differs from its baseline only as results/drift.h describes */
    CELL_STATUS_COUNT,
};

enum cell_source {
    SOURCE_LIVE,
    SOURCE_REPLAY,
};

enum mismatch_kind {
    KIND_TRUNCATED,
    KIND_MISSING_FRAME,
    KIND_EXTRA_FRAME,
    KIND_WRONG_FRAME,
    KIND_WRONG_ROW, /* these two are the cfi column's */
    KIND_NO_ROW,
    KIND_CRASH,
    KIND_HANG,
    /* The rest are flaws, which an exact walk may have. */
    KIND_WRONG_SP,
    KIND_WRONG_REGISTER,
    KIND_WRONG_FLOAT,
    KIND_WRONG_MARK,
    KIND_OUTER_FRAMES, /* it stops or strays between the window and the end of the stack */
    KIND_ERROR_AT_END,
    KIND_OVERRUN,
    KIND_LOOP,
    KIND_COUNT,
};

static inline bool is_flaw(enum mismatch_kind kind)
{
    return kind > KIND_HANG;
}

/* How a walk ended, whether or not it was exact. */
enum ending {
    ENDING_CLEAN,   /* at the end of the true chain, and saying so */
    ENDING_ERROR,   /* it said that it could not go on, or it crashed or hung */
    ENDING_SILENT,  /* short of the end or off the chain, as if all were well */
    ENDING_OVERRUN, /* beyond the end of the true chain */
    ENDING_COUNT,
};

/* These end with NULL. */
extern const char *const status_names[], *const source_names[], *const kind_names[];

/* Wrong walks that share these are counted together. The module and function are the culprit's. */
struct mismatch_key {
    enum mismatch_kind kind;
    enum blame blame;
    enum cause cause;
    const char *module, *function;
    const char *name; /* what people call the function; it is no part of what they share */
};

/* A flaw is one too, and its instructions are its culprits', not its snapshots'. */
struct mismatch {
    struct mismatch_key key;
    uint64_t snapshots, instructions; /* how many, and at how many distinct instructions */
    uint64_t first, address;          /* the first snapshot, and its culprit's pc in the file */
    const char *excerpt;              /* what `explain` prints, or NULL */
    bool outer;                       /* the culprit was never the innermost frame */
    GPtrArray
        *parts; /* struct mismatch, one a name, if it covers several functions with no symbol */
};

/* Says that it fails a cell that has no baseline. What lies beyond the window is not the user's. */
bool fails_alone(const struct mismatch_key *key);

/* The snapshots whose truth one instruction showed to be lost. The place is that instruction's. */
struct loss {
    const char *reason; /* a name from unjudged_reasons[] */
    const char *module, *function;
    uint64_t address, snapshots, first;
    const char *name;
};

/* An entry of the baseline whose count differs. */
struct change {
    const char *entry;
    uint64_t expected, found;
    bool has_first;
    uint64_t first;   /* that of the entry's worst mismatch or flaw */
    const char *tool; /* only for drift */
    const char *name; /* as hidden_names() gives it, or NULL */
};

struct named_count {
    const char *name;
    uint64_t count;
};

/* The counts that add up over cells. With no truth, `exact` counts agreement. */
struct scores {
    uint64_t snapshots, exact, unjudged;
    uint64_t flawed;                   /* among the exact */
    uint64_t repaired, repaired_steps; /* likewise: the walks that overruled a row, and how often */
    uint64_t only_caller_lost;         /* among the wrong */
    uint64_t instructions, exact_instructions;
    uint64_t frames, right_sp, right_registers; /* among the callers that were found */
    uint64_t endings[ENDING_COUNT];
};

/* How much of one module ran in the window. */
struct module_coverage {
    const char *module;
    uint64_t functions, functions_run, instructions, instructions_run;
};

struct cell {
    const char *arch, *test_case, *profile, *unwinder;
    enum cell_source source;
    enum cell_status status;
    const char *reason; /* for a skip or an error */
    struct scores scores;
    GPtrArray *mismatches;         /* the worst first */
    GPtrArray *flaws;              /* likewise */
    GPtrArray *elsewhere;          /* either kind, in code that doesn't set the status */
    GPtrArray *coverage;           /* struct module_coverage, of the code that does */
    GPtrArray *unjudged_by_reason; /* struct named_count */
    GPtrArray *losses;             /* the earliest first; a cell that has any is an error */
    GPtrArray *changes;            /* those for the worse first */
    GPtrArray *drift;              /* struct change: those that come with a substituted tool */
    const char *reproduce, *inspect, *reproducer; /* or NULL */

    const char *arguments; /* those of `explain`, unless they are just its name */
    bool checked;          /* it comes from `check`, and is no cell of the suite */
    bool has_scores, has_frames, has_seed;
    bool has_frame_pointers, frame_pointers; /* whether that is known, and the build has them */
    bool has_flaws;                          /* they were looked for */
    bool threaded;                    /* so its snapshots may have other numbers in another run */
    bool allowed;                     /* it is an xpass, and --allow-fixes lets that be */
    GPtrArray *instructions_by_cause; /* struct named_count */
    uint64_t mean_stack_bytes, most_stack_bytes;
    uint64_t stride, seed, stack_size, code_bytes;
    struct guest_ending *guest;      /* or NULL */
    struct stack_needs *stack_needs; /* likewise */
    bool reused;                     /* its unwinder was spared steps that it had taken before */

    /* The names of its tools, between spaces, or NULL. They aren't written out. */
    const char *recorded_with, *walked_with;

    const char *settings;  /* the options of `run` that bear on it, or NULL for none */
    uint64_t since;        /* the first format of baselines that knows all of its name, or 0 */
    uint64_t improved_in;  /* as in struct column */
    uint64_t old_baseline; /* its baseline's format, if that is not the current one */
    bool unpinned;         /* that format is older than `since`, so nothing is expected of it */

    /* Only where there is no truth, and unwinders were compared with each other. */
    bool compared, truth, has_recorded;
    GPtrArray *missing;                    /* how many snapshots each missing binary cut short */
    uint64_t recorded_chains, as_recorded; /* the kernel's own chains, and those that it gave too */
};

static inline bool cell_is_judged(const struct cell *cell)
{
    return cell->status != CELL_SKIP && cell->status != CELL_ERROR;
}

static inline bool cell_is_unexpected(const struct cell *cell)
{
    return cell->status == CELL_FAIL || cell->status == CELL_ERROR ||
           (cell->status == CELL_XPASS && !cell->allowed);
}

/* Its mismatches and then its flaws, in an array that borrows them. */
GPtrArray *cell_faults(const struct cell *cell);

/* What its faults make of a cell that has no baseline. */
enum cell_status cell_status_alone(const struct cell *cell);

/* ARCH/CASE/PROFILE/UNWINDER */
const char *cell_title(const struct cell *cell);
/* Such as "98.70% exact (298 of 310 snapshots)", or the first line of its reason. */
char *cell_headline(const struct cell *cell);
/* Such as "12 in a switch of context, 3 lost at an unknown instruction". It is interned. */
const char *describe_unjudged(const GPtrArray *cells);
/* A sentence that names the instruction. It is interned. */
const char *describe_loss(const struct loss *loss);
/* The distinct instructions that were wrong for this cause. */
uint64_t cell_instructions_of(const struct cell *cell, enum cause cause);

struct totals {
    uint64_t cells, statuses[CELL_STATUS_COUNT];
    uint64_t unexpected, replayed, strided, cut, old_baseline, allowed,
        unpinned; /* how many of the cells are so */
    struct scores scores;
};

void scores_add(struct scores *sum, const struct scores *more);
struct totals cells_total(const GPtrArray *cells);
#define CELLS_BY(member, cells) group_by(cells, offsetof(struct cell, member))

/* A share with two decimals, rounded down so that only all of them is 100%. */
char *percentage(uint64_t part, uint64_t whole);
