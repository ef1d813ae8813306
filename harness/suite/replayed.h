/* Judges the recordings in fixtures/replay/, which need no compiler and no emulator. */
#pragma once

#include "harness/suite/matrix.h"

#define REPLAYED_PROFILE "freestanding"
/* The profile whose flags those recordings were compiled with, and a few more. */
#define REPLAYED_FROM_PROFILE "O2"

static inline bool cell_is_freestanding(const struct cell *cell)
{
    return cell->source == SOURCE_REPLAY && g_str_equal(cell->profile, REPLAYED_PROFILE);
}

/* The recording of a job whose profile is replayed: ARCH/PROFILE/CASE.swr. */
char *replayed_recording(const struct job *job, GError **error);

/*
 * Adds cells with the source `replay` for the architecture's recordings whose names match, which
 * may be none. The globs are lists as options give them, or NULL for all. The unwinders are set up.
 */
bool replayed_run(const struct arch *arch, char *const *case_globs,
                  const struct matrix_options *options, struct results *results, GError **error);
