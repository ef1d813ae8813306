/* OUT.root/: the binaries that an exported file names, laid out as a sysroot. */
#pragma once

#include "harness/recording/binary_root.h"
#include "harness/support/files.h"

/* A file and its sysroot. Neither takes its name until both are committed. */
struct export_target {
    struct output *output;
    char *root;
    struct binary_root draft;
};

/* An OUT.root that is already there is replaced only if an earlier export made it. */
struct export_target *export_target_open(const char *path, const char *program, GError **error);
bool export_target_commit(struct export_target *target, GError **error);
void export_target_free(struct export_target *target);
AUTO_FREED(export_target, export_target_free)
