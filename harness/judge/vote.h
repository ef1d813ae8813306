/* With no truth to judge by, unwinders are held against each other. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/judge/perf_blame.h"
#include "harness/recording/note.h"

/* What one unwinder made of a snapshot. */
struct answer {
    const uint64_t *pcs; /* innermost first */
    size_t depth;
    enum walk_end end;
    size_t shared; /* how many frames it has in common with the prevailing chain */
    bool agrees;
    enum mismatch_kind kind; /* of its disagreement */
    bool departs;            /* it is perf's, and has left the chain of its library */
    struct departure departure;
};

/*
 * perf's chain is its library's over again, or worse, so it has no vote. Nor has the user's own
 * unwinder, so that naming one changes no other's verdict, or one that runs on the target.
 */
static inline bool column_votes(const struct column *column)
{
    return column_reads_cfi(column) && column->origin != ORIGIN_PERF &&
           column->origin != ORIGIN_USER && column->origin != ORIGIN_JUDGE && !column->in_process;
}

/* With no truth, a cause is known only where perf falls behind its library. */
static inline enum cause answer_cause(const struct answer *answer)
{
    return answer->departs && answer->departure.level <= answer->shared ? answer->departure.cause
                                                                        : CAUSE_DISAGREEMENT;
}

/* A walk that has only its pcs. */
static inline struct walk answer_walk(const struct answer *answer)
{
    return (struct walk){answer->end, answer->depth, answer->pcs, .frame_words = 1};
}

struct vote {
    const struct replay *replay;
    const struct note *note;
    const struct answer *answers; /* one for each unwinder */
    /* The chain that prevails, as voices.h describes; NULL if there was nothing to compare. */
    const struct answer *prevailing;
    const char *missing; /* the path of a missing binary where the comparison stops, or NULL */
};

typedef void vote_visitor(void *data, const struct vote *vote);

/* Visits every snapshot of the batch. Each of the options' columns answers. */
bool vote_on_batch(const struct judge_options *options, const struct arch *arch,
                   const struct batch *batch, vote_visitor *visit, void *data, GError **error);
