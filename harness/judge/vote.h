/* With no truth to judge by, unwinders are held against each other. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/recording/note.h"

/* What one unwinder made of a snapshot. */
struct answer {
    const uint64_t *pcs; /* innermost first */
    size_t depth;
    enum walk_end end;
    size_t shared; /* how many frames it has in common with the prevailing chain */
    bool agrees;
    enum mismatch_kind kind; /* of its disagreement */
};

/* A walk that has only its pcs. */
static inline struct walk answer_walk(const struct answer *answer)
{
    return (struct walk){answer->end, answer->depth, answer->pcs, .frame_words = 1};
}

/* Only columns that are built in have a voice, so that adding one's own changes no other's verdict. */
static inline bool column_votes(const struct column *column)
{
    return column_reads_cfi(column) && column->origin != ORIGIN_USER;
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
