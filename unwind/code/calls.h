/* What a call does to a machine. Most callees keep to the ABI, but a helper works on its caller's
 * frame. */
#pragma once

#include "unwind/code/machine.h"

/*
 * Passes over a call that has been executed. Returns false if its target is a helper that saves or
 * restores for its caller, which has then been run.
 */
bool machine_pass_call(struct machine *machine, const struct instruction *call, uint64_t target);
