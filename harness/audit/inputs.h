/* Whatever `audit` is given, as linked ELF files: directories, packages, archives and objects. */
#pragma once

#include "harness/toolchain/tools.h"
#include "unwind/elf_file.h"

struct audit_input {
    const char *path;      /* as the user would name it; within a package, PACKAGE:PATH */
    const char *name;      /* what stays the same when the directory or the package is another */
    struct elf_file *file; /* NULL if it is refused */
    GHashTable *names;     /* if it was linked here, the names that it defined before; or NULL */
    const GError *refusal;
};

struct input_search {
    struct tools *tools;
    const GPtrArray *architectures;
    const char *debug_directory; /* or NULL */
    void (*visit)(void *data, const struct audit_input *input);
    void *data;
    /* Within a directory or a package, the ELF files and archives that were passed over. */
    unsigned foreign, empty;
};

/* Visits all that a path holds, in order. `shown` is its name for the user. */
void search_input(struct input_search *search, const char *path, const char *shown);
