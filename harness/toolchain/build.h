/* Cross-compiles guest programs. */
#pragma once

#include "harness/support/versions.h"
#include "harness/toolchain/profiles.h"
#include "harness/toolchain/tools.h"

struct recipe {
    struct tools *tools;
    const struct arch *arch;
    const struct profile *profile;
    const char *name;
    char *const *sources;   /* or objects; these lists end with NULL */
    char *const *libraries; /* names that the first source is also built under; may be NULL */
    const char *cflags;     /* after the sources; may be NULL */
    const char *compiler;   /* the user's command, or NULL for the profile's pinned one */
    bool object;            /* its one source is compiled, and not linked */
    bool reusable;          /* it has one source, and is worth keeping in the cache */
};

/* What set-up must provide to build and run guests in a profile. */
void add_guest_components(GPtrArray *components, const struct arch *arch,
                          const struct profile *profile);
/* Why set-up could not provide the profile's compiler, or NULL. */
const char *compiler_skip_reason(struct tools *tools, const struct arch *arch,
                                 const struct profile *profile);
/* Returns the path of the program: in `directory`, or in the cache if it is reusable. */
char *build_guest(const struct recipe *recipe, const char *directory, GError **error);

/* The versions of the tools that build a recipe. */
struct versions recipe_tools(const struct recipe *recipe);
/* Where the libraries are that a program which it built runs with. */
char *recipe_sysroot(const struct recipe *recipe, const char *program);
/* The root under which a user's compiler has this loader. NULL if it has none, or either is NULL.
 */
char *compiler_sysroot(const char *compiler, const char *loader);

bool is_source_name(const char *path);
