#pragma once

#include "unwind/error.h"

/* Fails with "no such WHAT", a guess at what was meant, and the choices if they are few. */
bool fail_unknown_name(const char *what, const char *given, const char *const *names,
                       GError **error);

/* Says whether a name matches one of these shell patterns, which end with NULL. */
bool matches_any(char *const *patterns, const char *name);

/* The words of options that may be repeated and may each hold a list with commas, once each. */
GStrv split_lists(char *const *lists);
