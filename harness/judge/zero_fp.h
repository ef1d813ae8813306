/*
 * The experiment behind the cause `zero-frame-pointer`.
 *
 * Code without frame pointers often leaves that register at 0, so a walk that stops where the
 * caller's is 0 may have stopped for any reason. The snapshot is therefore walked again with
 * another value in that one place. The cause holds only if the walk then gets the frame that it had
 * dropped.
 */
#pragma once

#include "harness/judge/verdict.h"

/* Sets `holds`, for a verdict that has that cause. Fails only if the unwinder can't be run. */
bool test_zero_frame_pointer(const struct verdict *verdict, const struct replay *replay,
                             const struct column *column, const struct walk_options *options,
                             bool *holds, GError **error);
