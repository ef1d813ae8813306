/* What a benchmark walks: snapshots taken evenly from a recording, in their order. */
#pragma once

#include "harness/capture/record_program.h"
#include "harness/judge/judge.h"

#define MAX_SAMPLES MAX_BATCH_SNAPSHOTS

struct workload {
    const char *name; /* interned */
    const struct arch *arch;
    struct batch *batch;
    struct versions tools;
    uint64_t frames, return_addresses; /* of the true chains; the second counts distinct ones */
};

/* Takes at most `wanted` snapshots, fewer if stacks are large, and none that is unjudged. */
struct workload *workload_sample(const char *path, const char *name, unsigned wanted,
                                 GError **error);
/* The same, without the snapshots whose index is marked. */
struct workload *workload_without(const struct workload *whole, const bool *dropped,
                                  GError **error);
void workload_free(struct workload *workload);
AUTO_FREED(workload, workload_free)

/* A program that the benchmark records for itself. */
struct program {
    const char *name;
    const char *source; /* in targets/bench/ */
    const char *cflags;
    uint64_t stride;
    unsigned samples;
    const char *script;    /* in targets/bench/, for its standard input; or NULL */
    const char *component; /* of set-up, which has more sources; or NULL */
    const char *component_sources[3];
};

/* Chooses const struct program pointers by name. No names choose all. */
GPtrArray *programs_choose(char *const *lists, GError **error);
/* Needs programs_prepare(). Returns the path of the recording, in `directory`. */
char *program_record(const struct program *program, const struct arch *arch,
                     const struct guest_tools *tools, const char *directory, GError **error);
/* Sets up the tools, and builds into the cache, side by side. */
bool programs_prepare(const GPtrArray *programs, const GPtrArray *arches,
                      const struct guest_tools *tools, int jobs, GError **error);
