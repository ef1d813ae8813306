/* The binaries of a recording, written out as a sysroot for perf and debuggers to read. */
#pragma once

#include "unwind/snapshot.h"

#define EXPORT_PAGE_SIZE UINT64_C(4096)
#define VDSO_PATH "[vdso]"
#define VDSO_FILE "linux-vdso.so.1" /* the name of a copy on disk, as an export brings */

struct binary_root {
    char *directory;
    const char *program; /* the name of the file that goes in bin/ and not lib/ */
    GHashTable *paths;   /* from struct elf_file to its path as the guest would see it */
};

struct binary_root binary_root_at(const char *directory, const char *program);
/* It leaves the files. */
void binary_root_clear(struct binary_root *root);
AUTO_CLEARED(binary_root, binary_root_clear)

/*
 * Writes the file and its debug file on first use. Returns its path inside the sysroot. A vDSO is
 * also written as VDSO_PATH, where perf looks for it.
 */
const char *binary_root_add(struct binary_root *root, struct elf_file *file, GError **error);

/* Fails with the reason that errno gives. */
bool cannot_make(const char *path, GError **error);
/* One harmless part of a path, whatever the name in a recording is. */
char *harmless_name(const char *name);
/* NULL if the file has none, or one too long for perf.data. */
GBytes *file_build_id(struct elf_file *file);

struct mapped_range {
    uint64_t start, end, offset;
    bool executable;
};

/* The pages to which a loader maps a module's segment. There may be none. */
struct mapped_range segment_mapping(const struct module *module, const struct segment *segment);
