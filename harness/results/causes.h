/* The catalogue of causes, results/causes.ini. */
#pragma once

#include "unwind/error.h"

/* It is read once, and kept. */
bool causes_load(GError **error);
bool cause_exists(const char *cause);
/* The key is `blame`, `component`, `explanation` or `advice`. Returns NULL if there is none. */
char *cause_text(const char *cause, const char *key);
