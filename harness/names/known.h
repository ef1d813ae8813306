/* What has been found out about the names in one file. */
#pragma once

#include "harness/names/go_table.h"

struct known_names {
    struct go_table *go;   /* or NULL */
    GMutex lock;           /* guards the rest, and is taken before the file's */
    GHashTable *functions; /* by address */
    GHashTable *entries;   /* by the name that was asked for */
    GHashTable *sources;   /* by address */
    GHashTable *units;     /* the ranges of each compilation unit's functions */
};

/* It lives as long as the file. */
struct known_names *known_names(struct elf_file *file);
