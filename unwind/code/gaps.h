/* The bytes of a function that no path reaches. */
#pragma once

#include "unwind/code/flow.h"
#include "unwind/code/proof.h"

/* Appends a struct finding for each. `doubt` is about the whole function, or is DOUBT_COUNT. */
void find_gaps(struct flow *flow, enum doubt doubt, GArray *findings);
