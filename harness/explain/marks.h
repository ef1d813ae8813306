/* How an unwinder fares at each instruction of a function, over a whole recording. */
#pragma once

#include "harness/explain/disassembly.h"
#include "harness/judge/judge.h"
#include "harness/recording/position.h"

/* Fills in the counts of the lines. If it fails, they hold what came before. */
bool mark_lines(struct disassembly *code, const struct position *position,
                const struct column *column, const struct judge_options *options, GError **error);
