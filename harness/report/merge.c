#include "harness/report/merge.h"

#include "harness/bench/figures.h"
#include "harness/report/loading.h"
#include "harness/report/summary.h"

#define MAX_MISSING_NAMED 10

struct merger {
    json_t *results;
    GHashTable *origins; /* from the name of a cell or a timing to the path that it came from */
    GHashTable *shards;  /* likewise from an index */
    json_t *shard;       /* the first that was seen */
    const char *shard_path;
};

static bool add_shard(struct merger *merger, json_t *shard, const char *path, GError **error)
{
    json_int_t index = json_integer_value(json_object_get(shard, "index"));
    json_int_t count = json_integer_value(json_object_get(shard, "count"));
    if (index < 1 || index > count)
        return fail(error, STATUS_BAD_INPUT, "%s: its \"shard\" is malformed", path);
    if (!merger->shard) {
        merger->shard = json_incref(shard);
        merger->shard_path = path;
    }
    if (number_of(shard, "count") != number_of(merger->shard, "count"))
        return fail(error, STATUS_BAD_INPUT, "%s is one of %lld shards, but %s is one of %lld",
                    path, count, merger->shard_path, (json_int_t)number_of(merger->shard, "count"));
    if (!g_str_equal(text_of(shard, "selection"), text_of(merger->shard, "selection")))
        return fail(error, STATUS_BAD_INPUT, "%s and %s are shards of different selections",
                    merger->shard_path, path);
    const char *earlier = g_hash_table_lookup(merger->shards, GSIZE_TO_POINTER(index));
    g_hash_table_insert(merger->shards, GSIZE_TO_POINTER(index), (char *)path);
    return !earlier || fail(error, STATUS_BAD_INPUT, "shard %lld/%lld is duplicated, in %s and %s",
                            index, count, earlier, path);
}

static bool check_shards(const struct merger *merger, GError **error)
{
    size_t count = number_of(merger->shard, "count"), named = 0;
    size_t missing = count - g_hash_table_size(merger->shards);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t index = 1; named < MIN(missing, MAX_MISSING_NAMED); index++)
        if (!g_hash_table_contains(merger->shards, GSIZE_TO_POINTER(index)))
            g_string_append_printf(names, "%s%zu/%zu", named++ ? ", " : "", index, count);
    return !missing || fail(error, STATUS_BAD_INPUT, "missing shard%s: %s%s",
                            missing > 1 ? "s" : "", names->str, missing > named ? " and more" : "");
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
    json_array_foreach (bench_results(bench), i, result)
        if (!claim(merger, "the timing of", bench_result_name(result), path, error))
            return false;
    if (!into)
        return json_object_set(merger->results, "bench", bench) == 0;
    add_tools(into, bench);
    json_array_extend(bench_results(into), bench_results(bench));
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
    if (!results || (shard && !add_shard(merger, shard, path, error)))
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
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
    struct merger merger = {results, origins, shards, NULL, NULL};
    bool fine = true;
    for (; fine && *paths; paths++)
        fine = add_file(&merger, *paths, error);
    fine = fine && check_shards(&merger, error);
    json_decref(merger.shard);
    if (!fine)
        return NULL;
    sort_cells(results);
    return json_incref(results);
}
