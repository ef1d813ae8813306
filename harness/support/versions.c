#include "harness/support/versions.h"

static unsigned index_of(const struct versions *versions, const char *name)
{
    unsigned index = 0;
    while (index < versions->count && !g_str_equal(versions->tools[index].name, name))
        index++;
    return index;
}

void versions_set(struct versions *versions, const char *name, const char *version)
{
    if (!version)
        return;
    unsigned index = index_of(versions, name);
    if (index == versions->count) {
        versions->tools = g_renew(struct tool_version, versions->tools, ++versions->count);
        versions->tools[index] = (struct tool_version){g_strdup(name), NULL};
    }
    g_free(versions->tools[index].version);
    versions->tools[index].version = g_strdup(version);
}

void versions_set_all(struct versions *versions, const struct versions *others)
{
    FOR_EACH_VERSION (tool, others)
        versions_set(versions, tool->name, tool->version);
}

const char *versions_get(const struct versions *versions, const char *name)
{
    unsigned index = index_of(versions, name);
    return index < versions->count ? versions->tools[index].version : NULL;
}

void versions_clear(struct versions *versions)
{
    for (unsigned i = 0; i < versions->count; i++) {
        g_free(versions->tools[i].name);
        g_free(versions->tools[i].version);
    }
    g_clear_pointer(&versions->tools, g_free);
    versions->count = 0;
}
