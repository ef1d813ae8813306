/* The walks of perf's two columns. walk_batch() hands over to this. */
#pragma once

#include "harness/worker/perf_script.h"

struct span {
    uint64_t start, end;
};

/* What comes with a walk of perf's, to tell its own faults from those of its library. */
struct perf_walk {
    struct walk alone; /* the library's own walk, with the same copy of the stack */
    const struct column *library;
    uint64_t stack_size;
    struct perf_program program;
    GArray *misplaced; /* struct span: where earlier chains have made perf misplace modules */
};

/*
 * perf takes a module's base to be a mapping's address less its offset in the file. Says whether
 * that is wrong at this address, as it is in most data. `span` then holds the module at both bases.
 */
bool perf_misplaces(const struct snapshot *snapshot, uint64_t address, struct span *span);

/* As walk_batch(). Each walk has only pcs, and has its `perf` set. */
bool perf_walk_batch(const struct column *column, const struct arch *arch,
                     const struct batch *batch, const struct walk_options *options,
                     walk_visitor *visit, void *data, GError **error);
