/* Named sets of options, from key files that docs/cases.md describes. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

struct profile {
    char *name;
    GKeyFile *file;
    bool quick, is_static, separate_debug;
    uint64_t since; /* the first format of baselines that knows it, or 0 */
    bool replayed;  /* its cases are neither built nor run, but have recordings in fixtures/ */
    char *compiler; /* a component of set-up */
    char *linker;   /* likewise, or NULL for the compiler's own */
};

GPtrArray *profiles_new(void);
/* Adds those of a file, in its order. One replaces an earlier one of the same name. */
bool profiles_load(GPtrArray *profiles, const char *path, GError **error);

/* The value of KEY, then that of KEY.ARCH, joined; or NULL. */
char *profile_value(const struct profile *profile, const char *key, const struct arch *arch);
/* The words of KEY, which may be none. */
GStrv profile_list(const struct profile *profile, const char *key);
/* Says that the profile names this case, or names none. */
bool profile_takes(const struct profile *profile, const char *test_case);
/* Says that the profile is not about another architecture altogether. */
bool profile_concerns(const struct profile *profile, const struct arch *arch);
/* Whether code that is compiled with the profile's flags has frame pointers, or a back chain. */
bool profile_keeps_frame_pointers(const struct profile *profile, const struct arch *arch);
/* Whether the full matrix has the in-process columns judge this case. */
bool profile_runs_in_process(const struct profile *profile, const char *test_case);
