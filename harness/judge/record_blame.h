/* Blame for an unwinder that follows frame records, and reads no tables. */
#pragma once

#include "harness/judge/verdict.h"

/* Returns the cause of a mismatch, and may move its culprit inward. */
enum cause record_walk_cause(struct verdict *verdict, const struct replay *replay,
                             const struct walk *walk, uint64_t stack_size);
