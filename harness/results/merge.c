#include "harness/results/merge.h"

#include "harness/report/loading.h"
#include "harness/results/summary.h"

#define MAX_MISSING_NAMED 10

/* The shards of one run. Jobs that select other things, such as an architecture each, are others.
 */
struct sharded_run {
    char *selection;
    size_t count;
    const char *first_path;
    GHashTable *paths; /* from a shard's index */
};

struct merger {
    json_t *results;
    GHashTable *origins; /* from the name of a cell or a timing to the path that it came from */
    GPtrArray *runs;
};

static void sharded_run_free(void *argument)
{
    struct sharded_run *run = argument;
    g_hash_table_unref(run->paths);
    g_free(run->selection);
    g_free(run);
}

static struct sharded_run *run_of(GPtrArray *runs, const json_t *shard, const char *path)
{
    const char *selection = text_of(shard, "selection");
    for (unsigned i = 0; i < runs->len; i++)
        if (g_str_equal(((struct sharded_run *)runs->pdata[i])->selection, selection))
            return runs->pdata[i];
    struct sharded_run *run = g_new(struct sharded_run, 1);
    *run = (struct sharded_run){g_strdup(selection), number_of(shard, "count"), path,
                                g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(runs, run);
    return run;
}

static bool add_shard(GPtrArray *runs, const json_t *shard, const char *path, GError **error)
{
    size_t index = number_of(shard, "index"), count = number_of(shard, "count");
    if (index < 1 || index > count || count > INT_MAX)
        return fail(error, STATUS_BAD_INPUT, "%s: its \"shard\" is malformed", path);
    struct sharded_run *run = run_of(runs, shard, path);
    if (count != run->count)
        return fail(error, STATUS_BAD_INPUT, "%s is one of %zu shards, but %s is one of %zu", path,
                    count, run->first_path, run->count);
    const char *earlier = g_hash_table_lookup(run->paths, GSIZE_TO_POINTER(index));
    g_hash_table_insert(run->paths, GSIZE_TO_POINTER(index), (char *)path);
    return !earlier || fail(error, STATUS_BAD_INPUT, "shard %zu/%zu is duplicated, in %s and %s",
                            index, count, earlier, path);
}

static bool check_shards(const struct sharded_run *run, bool alone, GError **error)
{
    size_t missing = run->count - g_hash_table_size(run->paths), named = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t index = 1; named < MIN(missing, MAX_MISSING_NAMED); index++)
        if (!g_hash_table_contains(run->paths, GSIZE_TO_POINTER(index)))
            g_string_append_printf(names, "%s%zu/%zu", named++ ? ", " : "", index, run->count);
    return !missing ||
           fail(error, STATUS_BAD_INPUT, "missing shard%s %s%s of the run in %s%s",
                missing > 1 ? "s" : "", names->str, missing > named ? " and more" : "",
                run->first_path, alone ? "" : "; some files are shards of a different selection");
}

static bool claim(struct merger *merger, const char *what, char *name, const char *path,
                  GError **error)
{
    g_autofree char *key = name;
    const char *earlier = g_hash_table_lookup(merger->origins, key);
    if (earlier)
        return fail(error, STATUS_BAD_INPUT, "%s %s is duplicated, in %s and %s", what, key,
                    earlier, path);
    return g_hash_table_insert(merger->origins, g_steal_pointer(&key), (char *)path);
}

/* Where two runs had different versions on one architecture, both are named. */
static void add_versions(json_t *into, json_t *tools)
{
    const char *tool;
    json_t *version;
    json_object_foreach (tools, tool, version) {
        const char *now = json_string_value(version), *before = text_of(into, tool);
        g_auto(GStrv) known = g_strsplit(before, " and ", -1);
        if (now && !g_str_equal(before, now) && !g_strv_contains((const char **)known, now))
            json_object_set_new(into, tool,
                                json_sprintf("%s%s%s", before, before[0] ? " and " : "", now));
    }
}

static void add_tools(json_t *into, json_t *more)
{
    static const char *const keys[] = {"tools_by_arch", "baseline_tools"};
    const char *arch;
    json_t *tools;
    json_object_update_missing(member_of(into, "tools"), json_object_get(more, "tools"));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_foreach (json_object_get(more, keys[i]), arch, tools)
            add_versions(member_of(member_of(into, keys[i]), arch), tools);
}

static bool add_bench(struct merger *merger, json_t *bench, const char *path, GError **error)
{
    json_t *into = json_object_get(merger->results, "bench"), *result;
    size_t i;
    json_array_foreach (json_object_get(bench, "results"), i, result)
        if (!claim(merger, "the timing of",
                   g_strdup_printf("%s on %s, %s", text_of(result, "unwinder"),
                                   text_of(result, "arch"), text_of(result, "workload")),
                   path, error))
            return false;
    if (!into)
        return json_object_set(merger->results, "bench", bench) == 0;
    add_tools(into, bench);
    json_array_extend(json_object_get(into, "results"), json_object_get(bench, "results"));
    json_array_extend(json_object_get(into, "workloads"), json_object_get(bench, "workloads"));
    if (!json_equal(json_object_get(into, "processor"), json_object_get(bench, "processor")))
        json_object_set_new(into, "processor", json_string("several processors"));
    return true;
}

static bool add_file(struct merger *merger, const char *path, GError **error)
{
    json_auto_t *results = results_load(path, error);
    json_t *shard = json_object_get(results, "shard"), *cell;
    size_t i;
    if (!results || (shard && !add_shard(merger->runs, shard, path, error)))
        return false;
    json_array_foreach (results_cells(results), i, cell)
        if (!claim(merger, "cell", cell_title(cell), path, error))
            return false;
    json_array_extend(results_cells(merger->results), results_cells(results));
    if (results_cells(results))
        add_tools(merger->results, results);
    return !results_bench(results) || add_bench(merger, results_bench(results), path, error);
}

struct keyed_cell {
    char *key;
    json_t *cell;
};

static int by_key(const void *left, const void *right)
{
    return strcmp(((const struct keyed_cell *)left)->key, ((const struct keyed_cell *)right)->key);
}

static void sort_cells(json_t *results)
{
    g_autoptr(GArray) keyed = g_array_new(false, false, sizeof(struct keyed_cell));
    json_t *sorted = json_array(), *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        g_array_append_vals(keyed, &(struct keyed_cell){cell_order(cell), cell}, 1);
    g_array_sort(keyed, by_key);
    for (i = 0; i < keyed->len; i++) {
        json_array_append(sorted, g_array_index(keyed, struct keyed_cell, i).cell);
        g_free(g_array_index(keyed, struct keyed_cell, i).key);
    }
    json_object_set_new(results, "cells", sorted);
}

json_t *results_merge(char *const *paths, GError **error)
{
    json_auto_t *results = results_new();
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(sharded_run_free);
    struct merger merger = {results, origins, runs};
    bool fine = true;
    for (; fine && *paths; paths++)
        fine = add_file(&merger, *paths, error);
    for (unsigned i = 0; fine && i < runs->len; i++)
        fine = check_shards(runs->pdata[i], runs->len == 1, error);
    if (!fine)
        return NULL;
    sort_cells(results);
    return json_incref(results);
}
