/* Finds the programs and libraries that a perf.data or a core file names. */
#pragma once

#include "harness/recording/binary_root.h"

struct binary {
    char *path;     /* on the machine that ran it */
    char *build_id; /* in hex, or "" if that isn't known */
    bool searched;
    struct elf_file *file; /* NULL until it is searched for, and if it is missing */
    const char *complaint; /* why it is missing */
    bool reported;         /* that complaint has been made */
    bool recorded;         /* its file is in the recording, with this number */
    unsigned number;
};

struct binaries {
    const struct arch *arch; /* NULL accepts any of ours */
    GPtrArray *roots, *caches;
    char *beside;
    const char *debug_directory;
    GHashTable *known;
    GPtrArray *neighbours; /* the ELF files beside the input; NULL until needed */
};

/* `input` is the file that names them. The others may be NULL. */
struct binaries *binaries_new(const char *input, const char *sysroot, const char *debug_directory);
void binaries_free(struct binaries *binaries);

/* Reads nothing yet. Returns NULL if the path is only the kernel's name for anonymous memory. */
struct binary *binaries_name(struct binaries *binaries, const char *path, const char *build_id);
/* Returns the binary's file, or NULL with its complaint set. */
struct elf_file *binaries_find(struct binaries *binaries, struct binary *binary);
/* The same, from this path and no other. */
struct elf_file *binaries_take(struct binaries *binaries, struct binary *binary, const char *path);
/* Makes it missing after all. It borrows the complaint. */
void binary_reject(struct binary *binary, const char *complaint);
