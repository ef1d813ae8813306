#include "harness/results/naming.h"

#include "harness/names/demangle.h"

#define MAX_NAMES_LISTED 3

static void add_parts(GPtrArray *list, const struct mismatch *whole)
{
    if (!list_length(whole->parts))
        g_ptr_array_add(list, g_memdup2(whole, sizeof(*whole)));
    FOR_EACH (const struct mismatch, part, whole->parts) {
        struct mismatch *copy = list_add(&list, g_memdup2(part, sizeof(*part)));
        copy->key = whole->key;
        copy->key.name = part->key.name;
        copy->excerpt = part->address == whole->address ? whole->excerpt : NULL;
    }
}

static int worst_first(const void *left, const void *right)
{
    const struct mismatch *a = *(void *const *)left, *b = *(void *const *)right;
    if (is_flaw(a->key.kind) != is_flaw(b->key.kind))
        return is_flaw(a->key.kind) - is_flaw(b->key.kind);
    return (a->snapshots < b->snapshots) - (a->snapshots > b->snapshots);
}

GPtrArray *by_function(const GPtrArray *mismatches)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct mismatch, mismatch, mismatches)
        add_parts(list, mismatch);
    g_ptr_array_sort(list, worst_first);
    return list;
}

const char *hidden_names(const struct mismatch *mismatch, const struct mismatch *other)
{
    g_autoptr(GPtrArray) parts = by_function(NULL), others = by_function(NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned count = 0;
    add_parts(parts, mismatch);
    if (other)
        add_parts(others, other);
    FOR_EACH (const struct mismatch, part, others)
        g_hash_table_insert(counts, (char *)part->key.name, GSIZE_TO_POINTER(part->instructions));
    FOR_EACH (const struct mismatch, part, parts) {
        const char *name = part->key.name;
        if (name && name != mismatch->key.function &&
            GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name)) != part->instructions &&
            count++ < MAX_NAMES_LISTED)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", name);
    }
    if (count > MAX_NAMES_LISTED)
        g_string_append_printf(text, " and %u more", count - MAX_NAMES_LISTED);
    return count ? intern_text(text->str) : NULL;
}

void cell_add_names(struct cell *cell)
{
    GPtrArray *const lists[] = {cell->mismatches, cell->flaws, cell->elsewhere};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        FOR_EACH (struct mismatch, mismatch, lists[i])
            if (!mismatch->key.name)
                mismatch->key.name = demangled(mismatch->key.function);
    FOR_EACH (struct loss, loss, cell->losses)
        if (!loss->name)
            loss->name = demangled(loss->function);
}
