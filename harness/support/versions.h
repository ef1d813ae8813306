/* Tools and their versions, in the order in which they were first named. */
#pragma once

#include <glib.h>

struct tool_version {
    char *name, *version;
};

/* One that is all zeros is empty. */
struct versions {
    struct tool_version *tools;
    unsigned count;
};

/* Copies both. A tool that is named again keeps its place. A NULL version changes nothing. */
void versions_set(struct versions *versions, const char *name, const char *version);
void versions_set_all(struct versions *versions, const struct versions *others);
/* NULL for a tool that isn't listed. */
const char *versions_get(const struct versions *versions, const char *name);
void versions_clear(struct versions *versions);
typedef struct versions versions;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(versions, versions_clear)

#define FOR_EACH_VERSION(tool, versions)                                                           \
    for (const struct tool_version *tool = (versions)->tools;                                      \
         tool && tool < (versions)->tools + (versions)->count; tool++)
