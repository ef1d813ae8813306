#include "harness/names/known.h"

static void known_names_free(void *argument)
{
    struct known_names *known = argument;
    g_hash_table_unref(known->functions);
    g_hash_table_unref(known->entries);
    g_hash_table_unref(known->sources);
    g_hash_table_unref(known->units);
    g_mutex_clear(&known->lock);
    g_free(known->go);
    g_free(known);
}

struct known_names *known_names(struct elf_file *file)
{
    if (g_once_init_enter(&file->names)) {
        GDestroyNotify free_array = (GDestroyNotify)g_array_unref;
        struct known_names *known =
            NEW(struct known_names, go_table_find(file),
                .functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array),
                g_hash_table_new_full(NULL, NULL, NULL, free_array),
                g_hash_table_new_full(NULL, NULL, NULL, free_array));
        g_mutex_init(&known->lock);
        file->free_names = known_names_free;
        g_once_init_leave(&file->names, known);
    }
    return file->names;
}
