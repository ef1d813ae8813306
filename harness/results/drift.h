/*
 * Drift: a change from the baseline that comes with a tool which set-up had to substitute.
 *
 * Say that the mirror has dropped the locked glibc, and the next one has a function more. The
 * entries in libc.so.6 then change, through no fault of whatever is under test. But an unwinder
 * that breaks on the same day must still fail. So a change is drift only if all of these hold:
 *
 *  - The baseline was made with the locked version of a tool, and this run with its substitute.
 *  - That tool is the culprit's: it made the culprit's module, or is the unwinder that is blamed.
 *  - If an unwinder is blamed in another tool's module, the fault is one that the baseline knows.
 */
#pragma once

#include "harness/results/baseline.h"
#include "harness/results/tools_used.h"

/* Moves those of the cell's `changes` that are drift to its `drift`. */
void separate_drift(struct cell *cell, const struct baseline *baseline,
                    const struct tools_used *tools);
