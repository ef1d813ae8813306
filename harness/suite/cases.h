/* The guest programs in targets/. docs/cases.md describes the keys of their first comment. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

struct test_case {
    char *name, *path;
    uint64_t stride;
    GArray *declarations;
    uint64_t since; /* as in struct cell */
};

/* Sorted by name. */
GPtrArray *cases_load(const char *directory, GError **error);
struct test_case *case_load(const char *path, GError **error);
void case_free(void *test_case);

/* The values of a key that hold for an architecture, joined; or NULL. With no arch, any hold. */
char *case_value(const struct test_case *test_case, const char *key, const struct arch *arch);
/* The same as words. */
GStrv case_words(const struct test_case *test_case, const char *key, const struct arch *arch);
