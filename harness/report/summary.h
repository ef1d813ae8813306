/* The sentences that reports say about results, whatever their format. */
#pragma once

#include "harness/results/results.h"

#define SIGNAL_NOTE                                                                              \
    "Under qemu-user the vDSO is QEMU's and not the kernel's, so results in signals and in the " \
    "vDSO can differ on Linux. The profile `kernel` has Linux's own."

/* The text that these return is interned, and their lists are of such text. */

/* An architecture's name, with a dagger if it rests on ports. */
const char *marked_arch(const struct results *results, const char *arch);
/* "12 cells: 9 pass, 3 xfail" */
const char *describe_totals(const struct totals *totals);
/* A sentence for each dagger. */
GPtrArray *summarise_ports(const struct results *results);
/* Those, and the other sentences that a reader needs in order to trust the numbers. */
GPtrArray *summarise_notes(const struct results *results);
/* The part of those that tells of substituted packages, and of the drift that came with them. */
GPtrArray *summarise_drift(const struct results *results);

/* What old baselines leave unpinned, and how to update them; or NULL if there are none. */
const char *describe_old_baselines(const struct totals *totals);
/* A sentence on the cells that --allow-fixes has let pass. */
const char *describe_allowed(const struct totals *totals);
/* A line for each of a cell's first few losses, after those that are skipped. */
void add_losses(GPtrArray *lines, const struct cell *cell, unsigned skipped);
/* The lines of a cell's reason, and one for each of its first few losses and changes. */
void add_reason_and_changes(GPtrArray *lines, const struct cell *cell, unsigned skipped_lines);
/* Those, then the worst mismatches, the caveats and the commands. */
GPtrArray *cell_lines(const struct results *results, const struct cell *cell);
