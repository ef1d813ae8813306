/* Tools and their versions, in the order in which they were first named. */
#pragma once

#include "harness/support/json_fields.h"

struct tool_version {
    const char *name, *version; /* interned */
};

/* One that is all zeros is empty. */
struct versions {
    GPtrArray *tools; /* struct tool_version */
    GPtrArray *ports; /* the names of those that are stepwind's own ports */
};

/* A package that set-up took in another version than the locked one, which the mirror had dropped.
 */
struct substitution {
    const char *package, *locked, *taken; /* interned */
};

extern const struct field substitution_fields[];
/* Adds one to a list, unless it is there. */
void substitutions_add(GPtrArray **list, const struct substitution *substitution);
/* Adds those of set-up's fact `substituted`, which may be NULL. */
void substitutions_parse(GPtrArray **list, const char *fact);

/* For MAP_AT(), with a `tools` member. */
extern const struct field tool_version_field;

/* A tool that is named again keeps its place. A NULL version changes nothing. */
void versions_set(struct versions *versions, const char *name, const char *version);
void versions_set_all(struct versions *versions, const struct versions *others);
/* NULL for a tool that isn't listed. */
const char *versions_get(const struct versions *versions, const char *name);
void versions_mark_port(struct versions *versions, const char *name);
bool versions_is_port(const struct versions *versions, const char *name);
/* The first release's files have no list of ports: each port's version ends in a fixed phrase. */
void versions_migrate_ports(struct versions *versions);
void versions_clear(struct versions *versions);
AUTO_CLEARED(versions, versions_clear)

#define FOR_EACH_VERSION(tool, versions) \
    FOR_EACH (const struct tool_version, tool, (versions)->tools)
