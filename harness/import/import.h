/* Turns perf.data and core files into recordings that have no truth. */
#pragma once

#include "harness/recording/reader.h"

/* What a recording that was a perf.data has for its profile. */
#define PERF_DATA_PROFILE "perf"

struct import_options {
    const struct arch *arch;               /* for a file that doesn't say, or NULL */
    const char *sysroot, *debug_directory; /* either may be NULL */
    GPtrArray *warnings;                   /* receives strings; may be NULL */
    const char *program;                   /* the file of a core's program, or NULL */
};

/* It starts as perf.data or a core file does. */
bool is_importable(const char *path);

/*
 * Writes `recording` from the content of the file at `path`. Damage is a failure only if it comes
 * before the first snapshot. Otherwise the recording holds what was readable, and remembers it.
 */
bool import_bytes(const char *path, GBytes *content, const struct import_options *options,
                  const char *recording, GError **error);
