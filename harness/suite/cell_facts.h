/* What the suite knows of a cell from its names. */
#pragma once

#include "harness/results/cell.h"

bool cell_concerns_signals(const struct cell *cell);
/* What the cell's case is about, or NULL if it is none of the suite's. */
char *cell_purpose(const struct cell *cell);
/* Says that `run` gives the cell again from its names alone. */
bool cell_is_of_suite(const struct cell *cell);
/* Says that its unwinder follows frame records, and reads no CFI. */
bool cell_walks_frame_pointers(const struct cell *cell);
/* Says that its program is known to be built without them. Of a user's program nothing is known. */
bool cell_lacks_frame_pointers(const struct cell *cell);

/* Puts cells in the order of one whole run. */
void cells_sort(GPtrArray *cells);
/* The cells by unwinder, with the built-in ones first. */
struct groups *cells_by_column(const GPtrArray *cells);
