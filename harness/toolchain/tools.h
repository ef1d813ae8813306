/* The pinned tools, which ci/setup.sh puts in the cache. A component is NAME or NAME:ARCH. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

/* Adds a component to an array from arguments_new(), once. The architecture may be NULL. */
void components_add(GPtrArray *components, const char *name, const struct arch *arch);
/* Sets up those that aren't yet. No other thread may use the tools meanwhile. */
bool tools_set_up(const GPtrArray *components, GError **error);
/* Says whether a component is in the cache, without setting it up. If so, its facts are known. */
bool tools_are_ready(const char *name, const struct arch *arch);

/* Says that the architecture's compiler is built from source, and isn't in the cache yet. */
bool is_slow_to_set_up(const struct arch *arch);

/* A fact that set-up reported, such as `program` or `version`, or NULL. */
const char *tools_fact(const char *name, const struct arch *arch, const char *key);
/* The path of cc, objdump or the like in a component's `bin`. */
char *tools_program(const char *name, const struct arch *arch, const char *program);
