/* The walks of perf's two columns. walk_batch() hands over to this. */
#pragma once

#include "harness/worker/perf_script.h"

/* What comes with a walk of perf's, to tell its own faults from those of its library. */
struct perf_walk {
    struct walk alone; /* the library's own walk, with the same copy of the stack */
    const struct column *library;
    uint64_t stack_size;
    struct perf_program program;
    /* The struct elf_file of each module in which an earlier chain had a misleading frame. */
    GPtrArray *misplaced;
};

/*
 * perf takes a module's base to be a mapping's address less its offset in the file. Returns the
 * module at this address if that is wrong there, as it is in most data, or else NULL.
 */
const struct module *misleading_module(const struct snapshot *snapshot, uint64_t address);

/* As walk_batch(). Each walk has only pcs, and has its `perf` set. */
bool perf_walk_batch(const struct column *column, const struct arch *arch,
                     const struct batch *batch, const struct walk_options *options,
                     walk_visitor *visit, void *data, GError **error);
