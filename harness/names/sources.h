/* Where an instruction came from: its source line, and the calls that were inlined around it. */
#pragma once

#include "unwind/snapshot.h"

/* Its strings are interned. */
struct source {
    const char *path; /* or NULL, if the line isn't known */
    unsigned line;
    const char *symbol, *name; /* of the inlined function that has the line; or else NULL */
};

/* More than any compiler nests, so that damaged tables can't go on for ever. */
#define MAX_INLINED 256

/*
 * An array of struct source, by DWARF or by Go's own table. It starts with the innermost inlined
 * call, and always ends with the function that holds the code. `module` may be NULL.
 */
const GArray *sources_at(const struct module *module, uint64_t address);

static inline const struct source *source_at(const GArray *sources, size_t index)
{
    return &g_array_index(sources, struct source, index);
}

/* "main.c:12", interned and printable; or NULL. */
const char *source_text(const struct source *source);
