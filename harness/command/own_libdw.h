/* --libdw: the user's own build, in place of the pinned one. */
#pragma once

#include "unwind/error.h"

/*
 * Makes the workers load the libdw in an installation prefix, a library directory or elfutils'
 * build tree, and the libelf that is with it. The judge keeps the pinned one.
 */
bool use_own_libdw(const char *prefix, GError **error);
