/* A column's walks of one batch, kept, and sorted by whether they repeat an earlier one. */
#pragma once

#include "harness/worker/walks.h"

/* A walk's head is this many frames. Its tail starts at the last of them. */
#define HEAD_FRAMES 3

/* Two walks are alike if their modules, their endings, and each pc, sp and mark are the same. */
struct repeats {
    GArray *firsts; /* uint32_t: the snapshots whose walks are like none before */
    GArray *models; /* uint32_t: for each snapshot, the place in `firsts` of the one like it */
    GArray *tails;  /* uint32_t: for each of `firsts`, a number that those with like tails share */

    const struct arch *arch;
    const struct batch *batch;
    GArray *walks, *words;
};

/* NULL if there isn't room for the walks, or if walk_batch() fails. */
struct repeats *repeats_find(const struct column *column, const struct arch *arch,
                             const struct batch *batch, const struct walk_options *options);
void repeats_free(struct repeats *repeats);
AUTO_FREED(repeats, repeats_free)

/* Gives the same walks again, as walk_batch() did. Returns false if the visitor does. */
bool repeats_visit(const struct repeats *repeats, walk_visitor *visit, void *data);
