/* `stepwind setup --status`. */
#pragma once

#include "harness/toolchain/tools.h"

/* Prints which components and host packages are there, and what the cache holds. */
void print_cache_status(struct tools *tools, const GPtrArray *components);
