/* OUT.root/: the binaries that an exported file names, laid out as a sysroot. */
#pragma once

#include "harness/support/files.h"
#include "unwind/snapshot.h"

#define EXPORT_PAGE_SIZE UINT64_C(4096)

/* A file and its sysroot. Neither takes its name until both are committed. */
struct export_target {
    struct output *output;
    char *root, *draft;
    const char *program; /* the name of the file that goes in bin/ and not lib/ */
    GHashTable *paths;   /* from struct elf_file to its path as the guest would see it */
};

/* An OUT.root that is already there is replaced only if an earlier export made it. */
struct export_target *export_target_open(const char *path, const char *program, GError **error);
/* Writes the file and its debug file on first use. Returns its path inside the sysroot. */
const char *export_target_add(struct export_target *target, struct elf_file *file, GError **error);
bool export_target_commit(struct export_target *target, GError **error);
void export_target_free(struct export_target *target);
AUTO_FREED(export_target, export_target_free)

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
