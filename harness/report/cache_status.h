/* `stepwind setup --status`. */
#pragma once

#include <glib.h>

/* Prints which components and host packages are there, and what the cache holds. Changes nothing.
 */
void print_cache_status(const GPtrArray *components);
