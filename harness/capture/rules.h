/*
 * The rules of the shadow stack, by name. `make truth-mutants` builds a plugin in which any one can
 * be disabled, to show that the truth is then reported as lost. In every other build all are on.
 */
#pragma once

#include <stdbool.h>

#ifdef STEPWIND_MUTANTS
bool rule_is_on(const char *name);
#define RULE(name) rule_is_on(name)
#else
#define RULE(name) true
#endif
