/* What the unwinders say of one snapshot that has no truth. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/report/chains.h"

struct disagreement {
    const struct explanation *explanation;
    char *outcome; /* for the title */
    /* The last frame that the chains share. Its pc is 0 if the snapshot has no frame at all. */
    struct chain_frame focus;

    GPtrArray *voting;
    GArray *answers;         /* one for each of the panel, owning its pcs */
    int prevailing, subject; /* indexes, or -1 if nothing was compared or none disagrees */
    char *missing;           /* the binary where the comparison stops, or NULL */
};

struct disagreement *disagreement_new(const struct explanation *explanation, GError **error);
void disagreement_free(struct disagreement *disagreement);
typedef struct disagreement disagreement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(disagreement, disagreement_free)

/* Who agrees with whom, and the chains. It sets `focus`. */
void print_disagreement(struct disagreement *disagreement);
