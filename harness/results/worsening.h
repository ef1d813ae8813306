/* Tells a change for the worse from a fix, for --allow-fixes. */
#pragma once

#include "harness/results/baseline.h"

/* Says whether one of a cell's `changes` is for the worse, given the others. */
bool change_is_worse(const struct cell *cell, const struct change *change,
                     const struct baseline *baseline);
