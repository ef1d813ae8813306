/* With no truth to judge by, unwinders are held against each other. */
#pragma once

#include "harness/judge/judge.h"

/* What one unwinder made of a snapshot. */
struct opinion {
    const uint64_t *pcs; /* innermost first */
    size_t depth;
    enum walk_end end;
    size_t shared; /* how many frames it has in common with the prevailing chain */
    bool agrees;
    enum mismatch_kind kind; /* of its disagreement */
};

/* A walk that has only its pcs. */
static inline struct walk opinion_walk(const struct opinion *opinion)
{
    return (struct walk){opinion->end, opinion->depth, opinion->pcs, .frame_words = 1};
}

struct hearing {
    const struct replay *replay;
    const json_t *note;             /* or NULL */
    const struct opinion *opinions; /* one for each unwinder */
    /* The chain that most of the DWARF unwinders give; NULL if there was nothing to compare. */
    const struct opinion *prevailing;
    const char *missing; /* the path of a missing binary where the comparison stops, or NULL */
};

typedef void hearing_visitor(void *data, const struct hearing *hearing);

/* Visits every snapshot of the batch. The options' unwinders are the panel. */
bool panel_hear_batch(const struct judge_options *options, const struct arch *arch,
                      const struct batch *batch, hearing_visitor *visit, void *data,
                      GError **error);
