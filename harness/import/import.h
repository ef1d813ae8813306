/* Turns perf.data and core files into recordings that have no truth. */
#pragma once

#include "harness/recording/reader.h"

struct import_options {
    const struct arch *arch;               /* for a file that doesn't say, or NULL */
    const char *sysroot, *debug_directory; /* either may be NULL */
    GPtrArray *warnings;                   /* receives strings; may be NULL */
};

/* It starts as perf.data or a core file does. */
bool is_importable(const char *path);

/*
 * Writes `recording` from the content of the file at `path`. Damage is a failure only if it comes
 * before the first snapshot. Otherwise the recording holds what was readable, and remembers it.
 */
bool import_bytes(const char *path, GBytes *content, const struct import_options *options,
                  const char *recording, GError **error);

/* Fails, with the offset, if the recording was made from a damaged file, and is no excerpt. */
bool import_was_whole(const struct reader *reader, GError **error);

static inline bool reader_has_truth(const struct reader *reader)
{
    return !json_is_false(json_object_get(reader->head, "truth"));
}
