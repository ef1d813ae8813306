/* Runs one walk under gdb, which stops in the library at the step that goes wrong. */
#pragma once

#include "harness/export/test.h"

/*
 * Has set-up build libunwind from here on with debug information: with the user's flags, or
 * else with little optimisation. Call it before anything is set up.
 */
void build_for_debugging(void);

/*
 * gdb gets the terminal until it ends. `command` is the user's own, with any options, or NULL for
 * the gdb on the PATH or else set-up's.
 */
bool debug_walk(const struct test *test, const char *command, GError **error);
