/* Results, packed for the HTML page. page/data.js unpacks them. */
#pragma once

#include <jansson.h>

/* Returns the data, and adds to `excerpts` the annotated disassembly that it refers to by number.
 */
json_t *page_data(const json_t *results, json_t *excerpts);
