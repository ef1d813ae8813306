#include "harness/results/expectations.h"

#include "harness/results/corrections.h"
#include "harness/results/drift.h"
#include "harness/results/naming.h"
#include "harness/results/worsening.h"
#include "harness/support/files.h"

struct expectations *expectations_new(const char *directory)
{
    struct expectations expectations = {
        directory ? g_strdup(directory) : data_path("results/baselines"),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, baseline_free), 0, false};
    return g_memdup2(&expectations, sizeof(expectations));
}

void expectations_free(struct expectations *expectations)
{
    g_hash_table_unref(expectations->baselines);
    g_free(expectations->directory);
    g_free(expectations);
}

char *baseline_path(const struct expectations *expectations, const char *arch, const char *profile)
{
    return g_strdup_printf("%s/%s/%s.txt", expectations->directory, arch, profile);
}

/* Files that aren't baselines are passed over. */
static uint64_t oldest_format_under(const char *directory, int depth)
{
    uint64_t oldest = BASELINE_VERSION;
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autofree char *text =
            !depth && g_str_has_suffix(name, ".txt") ? read_text(path, NULL) : NULL;
        g_autoptr(baseline) baseline = text ? baseline_parse(text, path, NULL) : NULL;
        uint64_t format = depth      ? oldest_format_under(path, depth - 1)
                          : baseline ? baseline->format
                                     : oldest;
        oldest = MIN(oldest, format);
    }
    return oldest;
}

static struct baseline *absent_baseline(struct expectations *expectations)
{
    struct baseline *baseline = baseline_new();
    if (!expectations->oldest_format)
        expectations->oldest_format = oldest_format_under(expectations->directory, 1);
    baseline->format = expectations->oldest_format;
    return baseline;
}

struct baseline *expectations_get(struct expectations *expectations, const char *arch,
                                  const char *profile, GError **error)
{
    g_autofree char *path = baseline_path(expectations, arch, profile);
    struct baseline *baseline = g_hash_table_lookup(expectations->baselines, path);
    if (baseline)
        return baseline;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = exists ? read_text(path, error) : NULL;
    baseline = !exists ? absent_baseline(expectations)
               : text  ? baseline_parse(text, path, error)
                       : NULL;
    if (baseline)
        g_hash_table_insert(expectations->baselines, g_steal_pointer(&path), baseline);
    return baseline;
}

static size_t count_in(GTree *entries, const char *key)
{
    return entries ? GPOINTER_TO_SIZE(g_tree_lookup(entries, key)) : 0;
}

static void add_change(struct cell *cell, const char *key, size_t expected, size_t found)
{
    struct change *change = LIST_ADD(&cell->changes, struct change, intern_text(key), expected,
                                     found, .name = baseline_entry_name(key));
    g_autoptr(GPtrArray) faults = cell_faults(cell);
    FOR_EACH (const struct mismatch, mismatch, faults) {
        g_autofree char *own = baseline_entry_key(mismatch);
        if (g_str_equal(own, key) && !change->has_first)
            *change = (struct change){
                change->entry,
                expected,
                found,
                true,
                mismatch->first,
                .name = is_pervasive(&mismatch->key) ? NULL : hidden_names(mismatch, NULL)};
    }
}

/* A random program has no entries. It may show what the cases do, but no fault in its own CFI. */
static void compare_random_cell(struct cell *cell, const struct baseline *baseline)
{
    g_autoptr(GPtrArray) faults = cell_faults(cell);
    FOR_EACH (const struct mismatch, mismatch, faults) {
        const struct mismatch_key *key = &mismatch->key;
        bool own_tables = key->blame == BLAME_TABLES && g_str_equal(key->module, cell->test_case);
        g_autofree char *entry = baseline_entry_key(mismatch);
        if (key->blame != BLAME_METHOD && baseline_pins_entry(baseline, entry) &&
            (own_tables || !baseline_has_cause(baseline, cell->unwinder, key->cause)))
            add_change(cell, entry, 0, mismatch->instructions);
    }
}

static void compare_cell(struct cell *cell, const struct baseline *baseline)
{
    g_autofree char *cell_key = baseline_cell_key(cell);
    GTree *expected = g_tree_lookup(baseline->cells, cell_key);
    g_autoptr(GTree) found = baseline_entries(cell);
    bool cut = cell->stack_size;
    FOR_EACH_NODE (node, found) {
        const char *key = g_tree_node_key(node);
        size_t before = count_in(expected, key), now = count_in(found, key);
        if (baseline_pins_entry(baseline, key) &&
            (cut ? !before && !baseline_entry_parts(key).inherent : before != now))
            add_change(cell, key, before, now);
    }
    for (GTreeNode *node = expected && !cut ? g_tree_node_first(expected) : NULL; node;
         node = g_tree_node_next(node))
        if (baseline_pins_entry(baseline, g_tree_node_key(node)) &&
            !count_in(found, g_tree_node_key(node)))
            add_change(cell, g_tree_node_key(node), count_in(expected, g_tree_node_key(node)), 0);
}

/* Puts those for the worse first, and then other rises. Returns how many are for the worse. */
static unsigned sort_changes(struct cell *cell, const struct baseline *baseline)
{
    g_autoptr(GPtrArray) worse = NULL, risen = NULL, fallen = NULL;
    FOR_EACH (struct change, change, cell->changes)
        list_add(change_is_worse(cell, change, baseline) ? &worse
                 : change->found > change->expected      ? &risen
                                                         : &fallen,
                 change);
    unsigned count = list_length(worse);
    g_clear_pointer(&cell->changes, g_ptr_array_unref);
    list_take(&cell->changes, &worse);
    list_take(&cell->changes, &risen);
    list_take(&cell->changes, &fallen);
    return count;
}

static void forget_changes(GPtrArray **changes)
{
    FOR_EACH (struct change, change, *changes)
        g_free(change);
    g_clear_pointer(changes, g_ptr_array_unref);
}

static void set_status(struct cell *cell, const struct baseline *baseline,
                       const struct tools_used *tools, bool allow_fixes)
{
    bool old = baseline->format < BASELINE_VERSION;
    allow_fixes |= baseline->format < cell->improved_in;
    cell->unpinned = old && baseline->format < cell->since;
    cell->old_baseline = old && (cell->unpinned || !cell->has_seed) ? baseline->format : 0;
    forget_changes(&cell->changes);
    forget_changes(&cell->drift);
    if (!cell->unpinned)
        (cell->has_seed ? compare_random_cell : compare_cell)(cell, baseline);
    if (old)
        drop_corrections(cell);
    if (baseline->format < cell->improved_in && !cell->has_seed)
        drop_moved_misses(cell, baseline);
    separate_drift(cell, baseline, tools);
    bool worse = sort_changes(cell, baseline);
    const struct change *first = cell->changes ? cell->changes->pdata[0] : NULL;
    if (!first && cell->drift)
        cell->status = CELL_DRIFT;
    else if (!first)
        cell->status = cell->scores.exact == cell->scores.snapshots ? CELL_PASS : CELL_XFAIL;
    else
        cell->status =
            (allow_fixes ? worse : first->found > first->expected) ? CELL_FAIL : CELL_XPASS;
    cell->allowed = allow_fixes && cell->status == CELL_XPASS;
}

bool expectations_apply(struct expectations *expectations, struct results *results, GError **error)
{
    FOR_EACH (struct cell, cell, results->cells) {
        if (!cell_is_judged(cell))
            continue;
        const struct baseline *baseline =
            expectations_get(expectations, cell->arch, cell->profile, error);
        if (!baseline)
            return false;
        set_status(cell, baseline, &results->tools, expectations->allow_fixes);
        FOR_EACH_VERSION (tool, tools_on(&results->tools, cell->arch)) {
            const char *then = g_tree_lookup(baseline->tools, tool->name);
            if (then && !g_str_equal(then, tool->version))
                versions_set(arch_versions_of(&results->baseline_tools, cell->arch), tool->name,
                             then);
        }
    }
    return true;
}
