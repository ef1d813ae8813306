/* What is different in blaming an unwinder that runs inside the process. */
#pragma once

#include "harness/judge/verdict.h"

/* As verdict_blame(). */
void in_process_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                      const struct column *column, uint64_t stack_size);
/* Gives a better cause, if it has evidence of one, to a step that has been blamed as any other. */
void in_process_refine(struct verdict *verdict, const struct replay *replay,
                       const struct walk *walk, const struct column *column, uint64_t stack_size);
