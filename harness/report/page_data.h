/* Results, packed for the HTML page. page/data.js unpacks them. */
#pragma once

#include <jansson.h>

/*
 * Returns the page's blocks of data by name. It opens with `data` alone, and unpacks `culprits` and
 * `excerpts` when a cell is first shown.
 */
json_t *page_data(const json_t *results);
