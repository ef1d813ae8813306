/* The versions of the tools that gave a result, on each architecture. */
#pragma once

#include "harness/support/versions.h"

struct arch_versions {
    const char *arch;
    struct versions versions;
};

struct tools_used {
    struct versions first; /* each tool as the first architecture to use it had it */
    GPtrArray *by_arch;    /* struct arch_versions */
    GPtrArray *ports;      /* struct port */
    bool has_ports;
    GPtrArray *substituted; /* struct substitution */
};

/* A tool that is stepwind's own port to an architecture, and not upstream's. */
struct port {
    const char *arch, *tool;
};

extern const struct field arch_versions_field, port_fields[];
/* The keys of a struct that has a `struct tools_used tools`. */
#define TOOLS_USED_FIELDS(owner)                                                           \
    {"tools", MAP_AT(owner, tools.first.tools, struct tool_version, &tool_version_field)}, \
        {"tools_by_arch",                                                                  \
         MAP_AT(owner, tools.by_arch, struct arch_versions, &arch_versions_field)},        \
        {"substituted",                                                                    \
         LIST_AT(owner, tools.substituted, struct substitution, substitution_fields),      \
         UNLESS_ZERO},                                                                     \
    {                                                                                      \
        "ports", LIST_AT(owner, tools.ports, struct port, port_fields),                    \
            ONLY_IF(owner, tools.has_ports)                                                \
    }

/* An architecture's entry in a list of struct arch_versions, which is added if need be. */
struct versions *arch_versions_of(GPtrArray **list, const char *arch);
/* Those of one architecture, which may be none. */
const struct versions *tools_on(const struct tools_used *tools, const char *arch);
/* NULL if the list has no such architecture or tool. */
const char *arch_version(const GPtrArray *list, const char *arch, const char *tool);
/* Where two runs had different versions on one architecture, both are named. */
void arch_versions_merge(GPtrArray **list, const GPtrArray *more);

void tools_used_add(struct tools_used *tools, const char *arch, const struct versions *versions);
void tools_used_merge(struct tools_used *tools, const struct tools_used *more);
/* Finds the ports, if the file that was read is of the first release and doesn't list them. */
void tools_used_migrate(struct tools_used *tools);
/* With no tool, says whether any is a port. */
bool uses_port(const struct tools_used *tools, const char *arch, const char *tool);
