/* The pinned tools, which ci/setup.sh puts in the cache. A component is NAME or NAME:ARCH. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

/* What set-up has reported so far, and its options. Start from zeros. Threads may share it. */
struct tools {
    int jobs;                              /* or 0 for set-up's own default */
    const char *libunwind;                 /* the user's source tree, or NULL */
    const char *linux_tree, *perf_program; /* the user's, or NULL */
    const char *compiler;                  /* the user's command, whose libgcc is tested, or NULL */
    GMutex lock;
    GKeyFile *facts; /* a group for each component */
};

void tools_clear(struct tools *tools);
AUTO_CLEARED(tools, tools_clear)

/* Adds a component to an array from arguments_new(), once. The architecture may be NULL. */
void components_add(GPtrArray *components, const char *name, const struct arch *arch);
/* Sets up those that aren't yet. */
bool tools_set_up(struct tools *tools, const GPtrArray *components, GError **error);
/* Says whether a component is in the cache, without setting it up. If so, its facts are known. */
bool tools_are_ready(struct tools *tools, const char *name, const struct arch *arch);

/* Says that the architecture's compiler is built from source, and isn't in the cache yet. */
bool is_slow_to_set_up(struct tools *tools, const struct arch *arch);

/* Their names in one line, or NULL if that can't be told. The purpose is ci/host-packages.sh's. */
char *missing_host_packages(const char *purpose);
/* The bytes on disk of one folder of the cache, or with NULL, of all of it. */
uint64_t cache_size(const char *name);

/* A fact that set-up reported, such as `program` or `version`, or NULL. It is interned. */
const char *tools_fact(struct tools *tools, const char *name, const struct arch *arch,
                       const char *key);
/* Adds a struct substitution for each package of the components so far that isn't the locked one.
 */
void tools_add_substitutions(struct tools *tools, GPtrArray **list);
/* The path of cc, objdump or the like in a component's `bin`. */
char *tools_program(struct tools *tools, const char *name, const struct arch *arch,
                    const char *program);

/*
 * The search path that gives workers the libdw in an installation prefix, a library directory or
 * elfutils' build tree, and the libelf that is with it. The judge keeps the pinned one.
 */
bool find_own_libdw(const char *prefix, const char **library_path, GError **error);
