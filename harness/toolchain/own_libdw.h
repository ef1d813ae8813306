/* --libdw: the user's own build, in place of the pinned one. */
#pragma once

#include "unwind/error.h"

/*
 * The search path that gives workers the libdw in an installation prefix, a library directory or
 * elfutils' build tree, and the libelf that is with it. The judge keeps the pinned one.
 */
bool find_own_libdw(const char *prefix, const char **library_path, GError **error);
