/* A recording of one snapshot, small enough to attach to a bug report. */
#pragma once

#include "harness/recording/position.h"
#include "harness/worker/walks.h"

/*
 * The snapshot keeps its number, and each of the unwinders, which must be set up, walks it as it
 * did in the whole recording: that is tried, and a failure otherwise. Earlier snapshots that this
 * takes come just before it, renumbered. `kept`, which may be NULL, gets how many there are in all.
 */
bool save_reproducer(const char *recording, int64_t snapshot, const GPtrArray *columns,
                     const struct walk_options *options, const char *path, unsigned *kept,
                     GError **error);
