#include "harness/results/expectations.h"

#include "harness/results/results.h"
#include "harness/support/files.h"

struct expectations *expectations_new(const char *directory)
{
    struct expectations expectations = {
        directory ? g_strdup(directory) : data_path("results/baselines"),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, baseline_free)};
    return g_memdup2(&expectations, sizeof(expectations));
}

void expectations_free(struct expectations *expectations)
{
    g_hash_table_unref(expectations->baselines);
    g_free(expectations->directory);
    g_free(expectations);
}

static char *baseline_path(const struct expectations *expectations, const char *arch,
                           const char *profile)
{
    return g_strdup_printf("%s/%s/%s.txt", expectations->directory, arch, profile);
}

struct baseline *expectations_get(struct expectations *expectations, const char *arch,
                                  const char *profile, GError **error)
{
    g_autofree char *path = baseline_path(expectations, arch, profile);
    struct baseline *baseline = g_hash_table_lookup(expectations->baselines, path);
    if (baseline)
        return baseline;
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_EXISTS) ? read_text(path, error) : g_strdup("");
    baseline = text ? baseline_parse(text, path, error) : NULL;
    if (baseline)
        g_hash_table_insert(expectations->baselines, g_steal_pointer(&path), baseline);
    return baseline;
}

static struct baseline *baseline_of(struct expectations *expectations, const json_t *cell,
                                    GError **error)
{
    return expectations_get(expectations, text_of(cell, "arch"), text_of(cell, "profile"), error);
}

static size_t count_in(GTree *entries, const char *key)
{
    return entries ? GPOINTER_TO_SIZE(g_tree_lookup(entries, key)) : 0;
}

static void add_change(json_t *changes, const json_t *cell, const char *key, size_t expected,
                       size_t found)
{
    json_t *change = json_pack("{ss sI sI}", "entry", key, "expected", (json_int_t)expected,
                               "found", (json_int_t)found);
    const json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch) {
        g_autofree char *own = baseline_entry_key(mismatch);
        if (g_str_equal(own, key) && !json_object_get(change, "first"))
            json_object_set(change, "first", json_object_get(mismatch, "first"));
    }
    json_array_append_new(changes, change);
}

static void set_status(json_t *cell, json_t *changes, bool worse)
{
    bool exact = number_of(cell, "exact") == number_of(cell, "snapshots");
    const char *status = exact ? "pass" : "xfail";
    json_object_del(cell, "changes");
    if (json_array_size(changes)) {
        status = worse ? "fail" : "xpass";
        json_object_set(cell, "changes", changes);
    }
    json_object_set_new(cell, "status", json_string(status));
}

static bool is_known_cause(const struct baseline *baseline, const char *unwinder, const char *cause)
{
    g_autofree char *cell_end = g_strconcat(" ", unwinder, NULL);
    g_autofree char *entry_end = g_strconcat(" ", cause, NULL);
    for (GTreeNode *cell = g_tree_node_first(baseline->cells); cell; cell = g_tree_node_next(cell))
        for (GTreeNode *entry = g_tree_node_first(g_tree_node_value(cell));
             entry && g_str_has_suffix(g_tree_node_key(cell), cell_end);
             entry = g_tree_node_next(entry))
            if (g_str_has_suffix(g_tree_node_key(entry), entry_end))
                return true;
    return false;
}

/* A random program has no entries. It may show what the cases do, but no fault in its own CFI. */
static void compare_random_cell(json_t *cell, const struct baseline *baseline)
{
    json_auto_t *changes = json_array();
    const json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch) {
        const char *blame = text_of(mismatch, "blame");
        bool own = g_str_equal(text_of(mismatch, "module"), text_of(cell, "case"));
        g_autofree char *key = baseline_entry_key(mismatch);
        if (!g_str_equal(blame, "method") &&
            ((own && g_str_equal(blame, "tables")) ||
             !is_known_cause(baseline, text_of(cell, "unwinder"), text_of(mismatch, "cause"))))
            add_change(changes, cell, key, 0, number_of(mismatch, "instructions"));
    }
    set_status(cell, changes, true);
}

static void compare_cell(json_t *cell, GTree *expected)
{
    g_autoptr(GTree) found = baseline_entries(cell);
    json_auto_t *changes = json_array();
    bool cut = json_object_get(cell, "stack_size"), worse = false;
    for (GTreeNode *node = g_tree_node_first(found); node; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        size_t before = count_in(expected, key), now = count_in(found, key);
        if (cut ? before || key[0] == '*' : before == now)
            continue;
        add_change(changes, cell, key, before, now);
        worse |= now > before;
    }
    for (GTreeNode *node = expected && !cut ? g_tree_node_first(expected) : NULL; node;
         node = g_tree_node_next(node))
        if (!count_in(found, g_tree_node_key(node)))
            add_change(changes, cell, g_tree_node_key(node),
                       count_in(expected, g_tree_node_key(node)), 0);
    set_status(cell, changes, worse);
}

static void compare_tools(json_t *results, const char *arch, const struct baseline *baseline)
{
    const char *tool;
    json_t *version;
    json_object_foreach (results_tools(results, arch), tool, version) {
        const char *then = g_tree_lookup(baseline->tools, tool);
        if (!then || g_strcmp0(then, json_string_value(version)) == 0)
            continue;
        json_auto_t *difference = json_pack("{s{s{ss}}}", "baseline_tools", arch, tool, then);
        json_object_update_recursive(results, difference);
    }
}

bool expectations_apply(struct expectations *expectations, json_t *results, GError **error)
{
    json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        if (!cell_is_judged(cell))
            continue;
        const struct baseline *baseline = baseline_of(expectations, cell, error);
        if (!baseline)
            return false;
        g_autofree char *key = baseline_cell_key(cell);
        if (json_object_get(cell, "seed"))
            compare_random_cell(cell, baseline);
        else
            compare_cell(cell, g_tree_lookup(baseline->cells, key));
        compare_tools(results, text_of(cell, "arch"), baseline);
    }
    return true;
}

static void update_cell(struct baseline *baseline, const json_t *cell, const json_t *tools)
{
    g_autofree char *key = baseline_cell_key(cell);
    if (cell_is_judged(cell))
        g_tree_replace(baseline->cells, g_steal_pointer(&key), baseline_entries(cell));
    else if (g_str_equal(text_of(cell, "status"), "skip"))
        g_tree_remove(baseline->cells, key);
    const char *tool;
    json_t *version;
    json_object_foreach ((json_t *)tools, tool, version)
        g_tree_replace(baseline->tools, g_strdup(tool), g_strdup(json_string_value(version)));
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

static bool save(const char *path, const struct baseline *baseline, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path), *text = baseline_format(baseline);
    if (g_tree_nnodes(baseline->cells) == 0 && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_mkdir_with_parents(directory, 0777);
    return write_text(path, text, error);
}

bool expectations_update(struct expectations *expectations, json_t *results, bool all_cases,
                         GError **error)
{
    g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        struct baseline *baseline = baseline_of(expectations, cell, error);
        if (!baseline)
            return false;
        update_cell(baseline, cell, results_tools(results, text_of(cell, "arch")));
        g_hash_table_add(cases, (char *)text_of(cell, "case"));
    }
    GHashTableIter each;
    void *path, *baseline;
    for (g_hash_table_iter_init(&each, expectations->baselines);
         g_hash_table_iter_next(&each, &path, &baseline);) {
        if (all_cases)
            drop_other_cases(baseline, cases);
        if (!save(path, baseline, error))
            return false;
    }
    return true;
}
