#include "harness/support/versions.h"

const struct field tool_version_field = {NULL, TEXT_AT(struct tool_version, version)};

const struct field substitution_fields[] = {
    {"package", TEXT_AT(struct substitution, package), REQUIRED},
    {"locked", TEXT_AT(struct substitution, locked), REQUIRED},
    {"taken", TEXT_AT(struct substitution, taken), REQUIRED},
    {0},
};

void substitutions_add(GPtrArray **list, const struct substitution *substitution)
{
    FOR_EACH (const struct substitution, known, *list)
        if (memcmp(known, substitution, sizeof(*known)) == 0)
            return;
    list_add(list, g_memdup2(substitution, sizeof(*substitution)));
}

void substitutions_parse(GPtrArray **list, const char *fact)
{
    g_auto(GStrv) entries = g_strsplit(fact ? fact : "", ";", -1);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) words = g_strsplit(*entry, " ", -1);
        if (g_strv_length(words) == 3)
            substitutions_add(list,
                              &(struct substitution){intern_text(words[0]), intern_text(words[1]),
                                                     intern_text(words[2])});
    }
}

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
