/* Names what is unusual about a step that an unwinder got wrong, though its row is right. */
#pragma once

#include "harness/judge/verdict.h"

/*
 * Sets `cause` and `otherwise` of a verdict whose culprit, row and needed registers are found.
 * `context` applies the row to the true frame, and `inputs` are the registers that it reads.
 */
void name_step_cause(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                     const struct cfi_context *context, uint64_t inputs);
