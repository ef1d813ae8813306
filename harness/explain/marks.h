/* How an unwinder fares at each instruction of a routine, over a whole recording. */
#pragma once

#include "harness/explain/routine.h"
#include "harness/recording/moment.h"
#include "harness/worker/walks.h"

/* Fills in the counts of the lines. If it fails, they hold what came before. */
bool mark_routine(struct routine *routine, const struct moment *moment,
                  const struct unwinder *unwinder, const struct walk_options *options,
                  GError **error);
