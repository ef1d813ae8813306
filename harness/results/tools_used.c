#include "harness/results/tools_used.h"

const struct field arch_versions_field = {
    NULL, MAP_AT(struct arch_versions, versions.tools, struct tool_version, &tool_version_field)};
const struct field port_fields[] = {
    {"arch", TEXT_AT(struct port, arch), REQUIRED},
    {"tool", TEXT_AT(struct port, tool), REQUIRED},
    {0},
};

struct versions *arch_versions_of(GPtrArray **list, const char *arch)
{
    struct arch_versions *entry = list_find(*list, arch);
    if (!entry)
        entry = LIST_ADD(list, struct arch_versions, .arch = intern_text(arch));
    return &entry->versions;
}

const struct versions *tools_on(const struct tools_used *tools, const char *arch)
{
    static const struct versions none;
    const struct arch_versions *entry = list_find(tools->by_arch, arch);
    return entry ? &entry->versions : &none;
}

const char *arch_version(const GPtrArray *list, const char *arch, const char *tool)
{
    const struct arch_versions *entry = list_find(list, arch);
    return entry ? versions_get(&entry->versions, tool) : NULL;
}

void arch_versions_merge(GPtrArray **list, const GPtrArray *more)
{
    FOR_EACH (const struct arch_versions, entry, more) {
        struct versions *into = arch_versions_of(list, entry->arch);
        FOR_EACH_VERSION (tool, &entry->versions) {
            const char *before = versions_get(into, tool->name);
            g_auto(GStrv) known = g_strsplit(before ? before : "", " and ", -1);
            if (!before)
                versions_set(into, tool->name, tool->version);
            else if (before != tool->version &&
                     !g_strv_contains((const char **)known, tool->version))
                versions_set(into, tool->name, intern_printf("%s and %s", before, tool->version));
        }
    }
}

static void add_port(struct tools_used *tools, const char *arch, const char *tool)
{
    if (!uses_port(tools, arch, tool))
        LIST_ADD(&tools->ports, struct port, intern_text(arch), tool);
}

static void add_first(struct tools_used *tools, const struct versions *versions)
{
    tools->has_ports = true;
    FOR_EACH_VERSION (tool, versions)
        if (!versions_get(&tools->first, tool->name))
            versions_set(&tools->first, tool->name, tool->version);
}

void tools_used_add(struct tools_used *tools, const char *arch, const struct versions *versions)
{
    add_first(tools, versions);
    FOR_EACH_VERSION (tool, versions) {
        versions_set(arch_versions_of(&tools->by_arch, arch), tool->name, tool->version);
        if (versions_is_port(versions, tool->name))
            add_port(tools, arch, tool->name);
    }
}

void tools_used_merge(struct tools_used *tools, const struct tools_used *more)
{
    add_first(tools, &more->first);
    arch_versions_merge(&tools->by_arch, more->by_arch);
    FOR_EACH (const struct port, port, more->ports)
        add_port(tools, port->arch, port->tool);
    FOR_EACH (const struct substitution, substitution, more->substituted)
        substitutions_add(&tools->substituted, substitution);
}

void tools_used_migrate(struct tools_used *tools)
{
    FOR_EACH (const struct arch_versions, entry, tools->has_ports ? NULL : tools->by_arch) {
        g_auto(versions) versions = {0};
        versions_set_all(&versions, &entry->versions);
        versions_migrate_ports(&versions);
        FOR_EACH (const char, tool, versions.ports)
            add_port(tools, entry->arch, tool);
    }
    tools->has_ports = true;
}

bool uses_port(const struct tools_used *tools, const char *arch, const char *tool)
{
    FOR_EACH (const struct port, port, tools->ports)
        if (g_str_equal(port->arch, arch) && (!tool || g_str_equal(port->tool, tool)))
            return true;
    return false;
}
