/* Whether a command that judges a whole recording may spare the unwinders what they have walked. */
#pragma once

#include "harness/command/input.h"
#include "harness/worker/walks.h"

extern const GOptionEntry reuse_entries[];

/* The most that may be reused in this input. It follows `judging_flags` too. */
enum reuse reuse_for(const struct input *input);
