/* --update-baseline. */
#include "harness/results/expectations.h"

#include "harness/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static void update_cell(struct baseline *baseline, const struct cell *cell,
                        const struct versions *tools)
{
    g_autofree char *key = baseline_cell_key(cell);
    if (cell_is_judged(cell))
        g_tree_replace(baseline->cells, g_steal_pointer(&key), baseline_entries(cell));
    else if (cell->status == CELL_SKIP)
        g_tree_remove(baseline->cells, key);
    FOR_EACH_VERSION (tool, tools)
        g_tree_replace(baseline->tools, g_strdup(tool->name), g_strdup(tool->version));
}

static void drop_other_cases(struct baseline *baseline, GHashTable *cases)
{
    for (GTreeNode *node = g_tree_node_first(baseline->cells); node;) {
        g_autofree char *key = g_strdup(g_tree_node_key(node));
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(key, NULL, &words, NULL) && !g_hash_table_contains(cases, words[0]))
            g_tree_remove(baseline->cells, key);
        node = g_tree_upper_bound(baseline->cells, key);
    }
}

static bool were_all_run(const struct baseline *baseline, const char *path, GHashTable *run)
{
    FOR_EACH_NODE (node, baseline->cells) {
        g_autofree char *key = g_strjoin(" ", path, g_tree_node_key(node), NULL);
        if (!g_hash_table_contains(run, key))
            return false;
    }
    return true;
}

/* An empty baseline needs a file only to say that it is newer than its neighbours. */
static bool save(const struct expectations *expectations, const char *path,
                 const struct baseline *baseline, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path), *text = baseline_format(baseline);
    if (g_tree_nnodes(baseline->cells) == 0 && !g_file_test(path, G_FILE_TEST_EXISTS) &&
        baseline->format == expectations->oldest_format)
        return true;
    g_mkdir_with_parents(directory, 0777);
    return write_text(path, text, error);
}

static bool update_locked(struct expectations *expectations, const struct results *results,
                          enum coverage coverage, GError **error)
{
    g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) run = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const struct cell, cell, results->cells) {
        struct baseline *baseline =
            expectations_get(expectations, cell->arch, cell->profile, error);
        if (!baseline)
            return false;
        update_cell(baseline, cell, tools_on(&results->tools, cell->arch));
        g_hash_table_add(cases, (char *)cell->test_case);
        g_autofree char *path = baseline_path(expectations, cell->arch, cell->profile);
        g_autofree char *key = baseline_cell_key(cell);
        if (cell->status != CELL_ERROR)
            g_hash_table_add(run, g_strjoin(" ", path, key, NULL));
    }
    GHashTableIter each;
    void *path, *baseline;
    for (g_hash_table_iter_init(&each, expectations->baselines);
         g_hash_table_iter_next(&each, &path, &baseline);) {
        if (coverage == COVERS_ALL_CASES)
            drop_other_cases(baseline, cases);
        if (coverage != COVERS_CHOSEN_CASES && were_all_run(baseline, path, run))
            ((struct baseline *)baseline)->format = BASELINE_VERSION;
        if (!save(expectations, path, baseline, error))
            return false;
    }
    return true;
}

/* Another run may have changed the files since this one began, so they are read again. */
bool expectations_update(struct expectations *expectations, const struct results *results,
                         enum coverage coverage, GError **error)
{
    const char *directory = expectations->directory;
    int lock = g_mkdir_with_parents(directory, 0777) ? -1 : open(directory, O_RDONLY | O_CLOEXEC);
    bool locked = (lock >= 0 && flock(lock, LOCK_EX) == 0) ||
                  fail(error, STATUS_BAD_INPUT, "can't write %s: %s", directory, g_strerror(errno));
    g_hash_table_remove_all(expectations->baselines);
    expectations->oldest_format = 0;
    bool updated = locked && update_locked(expectations, results, coverage, error);
    if (lock >= 0)
        close(lock);
    return updated;
}
