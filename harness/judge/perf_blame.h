/* Tells perf's own faults from those of the library behind it. */
#pragma once

#include "harness/judge/verdict.h"

/* Where perf's chain leaves that of its library, and what perf did there. It needs no truth. */
struct departure {
    size_t level;   /* the first at which they differ */
    size_t culprit; /* a level of the library's chain */
    enum cause cause;
    bool total; /* perf can take no step at all here, whatever its library could */
};

/* Returns false if perf gives all that the library gives alone. */
bool perf_departs(const struct snapshot *snapshot, const struct walk *walk,
                  struct departure *departure);

/* verdict_blame() and its kin, for a walk that has its `perf` set. */
void perf_blame_end(struct verdict *verdict, const struct replay *replay, const struct walk *walk);
void perf_blame_mark(struct verdict *verdict, const struct replay *replay, const struct walk *walk);
void perf_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk);
