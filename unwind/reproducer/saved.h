/* What a replayer was given for each walk. `stepwind export --test` writes saved.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each list ends with zeros. */

/* The content of a descriptor that the mailbox names, from this walk on. */
extern const struct saved_file {
    size_t walk;
    const char *path;
    size_t size;
    int descriptor;
} saved_files[];

/* A part of the mailbox. */
extern const struct saved_part {
    size_t walk;
    const char *path;
    size_t size, offset;
} saved_parts[];

/* Values that have `one` under the mask change places with those that have `other`. */
extern const struct saved_swap {
    uint64_t mask, one, other;
} saved_swaps[];

extern const char *const qemu_options[];
/* The walk in question is unw_backtrace's, and not unw_step's. */
extern const bool fast_path;
