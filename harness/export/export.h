/* The three kinds of file that `stepwind export` writes. */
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

/*
 * Its binaries go in PATH.root/, and `program` gets the path of the main one there, or NULL. If
 * `stack_size` isn't 0, the core holds only what perf would copy.
 */
bool export_core(const struct position *position, uint64_t stack_size, const char *path,
                 char **program, GError **error);

struct perf_export {
    bool one_snapshot;
    int64_t snapshot;
    uint64_t stack_size; /* or 0 for as much as a sample can hold */
    uint64_t samples;    /* how many were written */
    bool as_kernel;      /* it names its machine as the kernel does, and as perf's columns do */
};

/*
 * As `perf record --call-graph dwarf` would write it, with its binaries in PATH.root/. If the
 * recording is damaged, what came before the damage is written, and then it fails.
 */
bool export_perf_data(const char *recording, struct perf_export *request, const char *path,
                      GError **error);
