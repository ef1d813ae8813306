/* Runs one instruction in the stopped thread, whether or not the stub can step. */
#pragma once

#include "harness/capture/gdb/run.h"

/* `next` is the instruction at its pc, or NULL if none can be fetched. It is no system call. */
void single_step(struct remote *remote, const struct instruction *next);
