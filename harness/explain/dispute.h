/* What the unwinders say of one snapshot that has no truth. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/report/chains.h"

struct dispute {
    const struct explanation *explanation;
    char *outcome; /* for the title */
    /* The last frame that the chains share. Its pc is 0 if the snapshot has no frame at all. */
    struct link focus;

    GPtrArray *panel;
    GArray *opinions;        /* one for each of the panel, owning its pcs */
    int prevailing, subject; /* indexes, or -1 if nothing was compared or none disagrees */
    char *missing;           /* the binary where the comparison stops, or NULL */
};

struct dispute *dispute_new(const struct explanation *explanation, GError **error);
void dispute_free(struct dispute *dispute);
typedef struct dispute dispute;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dispute, dispute_free)

/* Who agrees with whom, and the chains. It sets `focus`. */
void print_dispute(struct dispute *dispute);
