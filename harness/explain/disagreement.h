/* What the unwinders say of one snapshot that has no truth. */
#pragma once

#include "harness/explain/choice.h"
#include "harness/judge/vote.h"
#include "harness/recording/position.h"

struct disagreement {
    GPtrArray *columns;         /* those that were asked for, and then those that only vote */
    struct answer *answers;     /* one for each, owning its pcs */
    int prevailing, dissenting; /* indexes, or -1 if nothing was compared or none disagrees */
    const char *missing;        /* the binary where the comparison stops, or NULL */
};

/* `choice` may be NULL. None of `voters` is taken as the one that dissents. */
struct disagreement *disagreement_new(const struct position *position,
                                      const struct judge_options *options, const GPtrArray *voters,
                                      const struct choice *choice, GError **error);
void disagreement_free(struct disagreement *disagreement);
AUTO_FREED(disagreement, disagreement_free)

static inline const char *disagreement_name(const struct disagreement *disagreement, int index)
{
    return ((const struct column *)disagreement->columns->pdata[index])->name;
}
