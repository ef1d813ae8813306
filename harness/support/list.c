#include "harness/support/list.h"

void *list_add(GPtrArray **list, void *item)
{
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, item);
    return item;
}

void list_take(GPtrArray **list, GPtrArray **from)
{
    FOR_EACH (void, item, *from)
        list_add(list, item);
    g_clear_pointer(from, g_ptr_array_unref);
}

void *list_find(const GPtrArray *list, const char *name)
{
    FOR_EACH (const char *, item, list)
        if (g_strcmp0(*item, name) == 0)
            return (void *)item;
    return NULL;
}

struct groups *groups_new(void)
{
    return NEW(
        struct groups, g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref));
}

void groups_add(struct groups *groups, const char *name, const void *item)
{
    GPtrArray *items = group_items(groups, name);
    if (!items) {
        struct group *group =
            LIST_ADD(&groups->all, struct group, g_intern_string(name), items = g_ptr_array_new());
        g_hash_table_insert(groups->by_name, (char *)group->name, items);
    }
    g_ptr_array_add(items, (void *)item);
}

struct groups *group_by(const GPtrArray *list, size_t offset)
{
    struct groups *groups = groups_new();
    FOR_EACH (const char, item, list) {
        const char *name = G_STRUCT_MEMBER(const char *, item, offset);
        groups_add(groups, name ? name : "", item);
    }
    return groups;
}

GPtrArray *group_items(const struct groups *groups, const char *name)
{
    return g_hash_table_lookup(groups->by_name, name);
}

char *groups_names(const struct groups *groups)
{
    GString *names = g_string_new(NULL);
    FOR_EACH (const struct group, group, groups->all)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", group->name);
    return g_string_free(names, false);
}

void groups_free(struct groups *groups)
{
    g_hash_table_unref(groups->by_name);
    g_ptr_array_unref(groups->all);
    g_free(groups);
}

const char *intern_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return g_intern_string(valid);
}

const char *intern_printf(const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return intern_text(text);
}
