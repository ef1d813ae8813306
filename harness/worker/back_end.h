#pragma once

#include "unwind/error.h"
#include "unwind/unwinder.h"

/* Finds a built-in back end by its name, or loads the shared object at a path. */
const struct sw_unwinder *back_end_load(const char *name, bool assisted, GError **error);
