#include "harness/support/versions.h"

const struct field tool_version_field = {NULL, TEXT_AT(struct tool_version, version)};

void versions_set(struct versions *versions, const char *name, const char *version)
{
    struct tool_version *tool = list_find(versions->tools, name);
    if (version && !tool)
        tool = LIST_ADD(&versions->tools, struct tool_version, .name = intern_text(name));
    if (version)
        tool->version = intern_text(version);
}

void versions_set_all(struct versions *versions, const struct versions *others)
{
    FOR_EACH_VERSION (tool, others)
        versions_set(versions, tool->name, tool->version);
    FOR_EACH (const char, name, others->ports)
        versions_mark_port(versions, name);
}

const char *versions_get(const struct versions *versions, const char *name)
{
    const struct tool_version *tool = list_find(versions->tools, name);
    return tool ? tool->version : NULL;
}

void versions_mark_port(struct versions *versions, const char *name)
{
    if (!versions_is_port(versions, name))
        list_add(&versions->ports, (char *)intern_text(name));
}

bool versions_is_port(const struct versions *versions, const char *name)
{
    return versions->ports && g_ptr_array_find(versions->ports, g_intern_string(name), NULL);
}

void versions_migrate_ports(struct versions *versions)
{
    FOR_EACH_VERSION (tool, versions)
        if (strstr(tool->version, " with stepwind's csky port"))
            versions_mark_port(versions, tool->name);
}

void versions_clear(struct versions *versions)
{
    static const struct field fields[] = {
        {"tools", MAP_AT(struct versions, tools, struct tool_version, &tool_version_field)},
        {"ports", TEXTS_AT(struct versions, ports)},
        {0},
    };
    fields_clear(versions, fields);
}
