/* What can be wrong with a walk whose chain is exact: its registers, its marks and its ending. */
#pragma once

#include "harness/judge/verdict.h"

/*
 * Replaces the struct verdicts in `faults` with all that is wrong with a walk, each with its blame:
 * its mismatch, or else its flaws, innermost first. `verdict` is from verdict_compare().
 */
void faults_find(GArray *faults, const struct verdict *verdict, bool exact,
                 const struct replay *replay, const struct walk *walk, const struct column *column,
                 uint64_t stack_size);

/* False if a caller has no flaw. That depends on no memory, and only on the levels next to it. */
bool may_have_flaw(const struct replay *replay, const struct walk *walk,
                   const struct column *column, size_t level);

/* Those that the walk has wrong or lacks, of the registers that this frame will resume with. */
uint64_t unsound_registers(const struct replay *replay, const struct walk *walk, size_t level);
