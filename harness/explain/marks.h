/* How an unwinder fares at each instruction of a routine, over a whole recording. */
#pragma once

#include "harness/explain/routine.h"
#include "harness/recording/position.h"
#include "harness/worker/walks.h"

/* Fills in the counts of the lines. If it fails, they hold what came before. */
bool mark_routine(struct routine *routine, const struct position *position,
                  const struct column *column, const struct walk_options *options, GError **error);
