/* Snapshots from perf.data and core files, as `perf script` prints samples. */
#pragma once

#include "harness/report/chains.h"

#include <jansson.h>

/* The kernel's own user chain, or else the pc alone. The walk's pcs are the uint64_t of `chain`. */
struct walk recorded_walk(GArray *chain, const struct replay *replay, const json_t *note);
/* As chain_links(), but for a sample with nothing to unwind it gives the kernel's own chain. */
void sample_links(GArray *links, const struct replay *replay, const json_t *note,
                  const struct walk *walk);
/* The heading, the kernel's frames and the links. `program` names a thread that has no name. */
void print_sample(const struct replay *replay, const json_t *note, const char *program,
                  const GArray *links);
