/* Snapshots from perf.data and core files, as `perf script` prints samples. */
#pragma once

#include "harness/report/chains.h"

/* As callchain_of(), but for a sample with nothing to unwind it gives the kernel's own chain. */
GArray *sample_links(const struct replay *replay, const struct note *note, const struct walk *walk);
/* The heading, the kernel's frames and the links. `program` names a thread that has no name. */
void print_sample(const struct replay *replay, const struct note *note, const char *program,
                  const GArray *links);
