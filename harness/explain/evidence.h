/* A frame's CFI row in words, beside where its caller's registers really are. */
#pragma once

#include "harness/judge/attempt.h"

/* For a level of the true chain. The attempt's mismatch, if it has one, is at that level. */
void print_evidence(const struct replay *replay, size_t level, const struct attempt *attempt);
/* Only what the row says, for an address in a snapshot that has no truth. */
void print_row_alone(const struct snapshot *snapshot, uint64_t address);
