/* Results, packed for the HTML page. page/data.js unpacks them. */
#pragma once

#include "harness/results/results.h"

/*
 * Appends the page's blocks of data. It opens with `data` alone, and unpacks `culprits` and
 * `excerpts` when a cell is first shown.
 */
void append_page_data(GString *out, const struct results *results);
