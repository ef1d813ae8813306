/* A recording as the perf.data that `perf record --call-graph dwarf` would write on its target. */
#pragma once

#include "unwind/error.h"

#include <stdint.h>

struct perf_export {
    bool one_snapshot;
    int64_t snapshot;
    uint64_t stack_size; /* or 0 for as much as a sample can hold */
    uint64_t samples;    /* how many were written */
};

/*
 * Its binaries go in PATH.root/. If the recording is damaged, what came before the damage is
 * written, and then it fails.
 */
bool export_perf_data(const char *recording, struct perf_export *request, const char *path,
                      GError **error);
