/* Joins the results of shards, of separate runs and of benchmarks. */
#include "harness/results/results.h"

#include "harness/results/benchmark.h"

#define MAX_MISSING_NAMED 10

/* The shards of one run. Jobs that select other cells, such as an architecture each, are not. */
struct sharded_run {
    const char *selection;
    size_t count;
    const char *first_path;
    GHashTable *paths; /* from a shard's index */
};

struct merger {
    struct results *results;
    GHashTable *origins; /* from the name of a cell or a timing to the path that it came from */
    GPtrArray *runs;
    GHashTable *firsts; /* from an architecture and an unwinder to the first cell of both */
};

static void sharded_run_free(void *argument)
{
    g_hash_table_unref(((struct sharded_run *)argument)->paths);
    g_free(argument);
}

static bool add_shard(GPtrArray *runs, const struct shard *shard, const char *path, GError **error)
{
    size_t index = shard->index, count = shard->count;
    if (index < 1 || index > count || count > INT_MAX)
        return fail(error, STATUS_BAD_INPUT, "%s: its \"shard\" is malformed", path);
    struct sharded_run *run = list_find(runs, shard->selection);
    if (!run)
        run = LIST_ADD(&runs, struct sharded_run, shard->selection, count, path,
                       g_hash_table_new(NULL, NULL));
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

/* The name is interned. */
static bool add_name(struct merger *merger, const char *what, const char *name, const char *path,
                     GError **error)
{
    const char *earlier = g_hash_table_lookup(merger->origins, name);
    g_hash_table_insert(merger->origins, (char *)name, (char *)path);
    return !earlier || fail(error, STATUS_BAD_INPUT, "%s %s is duplicated, in %s and %s", what,
                            name, earlier, path);
}

static const char *describe_settings(const struct cell *cell)
{
    const char *cut =
        cell->stack_size ? intern_printf(" --stack-size %" PRIu64, cell->stack_size) : "";
    return cell->settings ? intern_printf("%s%s", cell->settings, cut)
           : cut[0]       ? intern_text(cut + 1)
                          : "no options";
}

/* One share is made of all that an unwinder did on an architecture, so that must be alike. */
static bool check_settings(struct merger *merger, const struct cell *cell, const char *path,
                           GError **error)
{
    const char *key = intern_printf("%s on %s", cell->unwinder, cell->arch);
    const struct cell *first = g_hash_table_lookup(merger->firsts, key);
    if (!first)
        g_hash_table_insert(merger->firsts, (char *)key, (void *)cell);
    if (!first || (first->settings == cell->settings && first->stack_size == cell->stack_size))
        return true;
    return fail(error, STATUS_BAD_INPUT,
                "these runs have different settings for %s: %s has %s, and %s has %s", key,
                (char *)g_hash_table_lookup(merger->origins, cell_title(first)),
                describe_settings(first), path, describe_settings(cell));
}

static bool add_bench(struct merger *merger, struct results *from, const char *path, GError **error)
{
    struct benchmark *into = merger->results->bench, *bench = from->bench;
    FOR_EACH (const struct bench_result, result, bench->results)
        if (!add_name(merger, "the timing of", bench_result_name(result), path, error))
            return false;
    if (!into) {
        merger->results->bench = g_steal_pointer(&from->bench);
        return true;
    }
    tools_used_merge(&into->tools, &bench->tools);
    list_take(&into->results, &bench->results);
    list_take(&into->workloads, &bench->workloads);
    if (into->processor != bench->processor)
        into->processor = "several processors";
    return true;
}

static bool add_file(struct merger *merger, const char *path, GError **error)
{
    g_autoptr(results) results = results_load(path, error);
    if (!results || (results->shard && !add_shard(merger->runs, results->shard, path, error)))
        return false;
    FOR_EACH (const struct cell, cell, results->cells)
        if (!add_name(merger, "cell", cell_title(cell), path, error) ||
            (cell_is_judged(cell) && !check_settings(merger, cell, path, error)))
            return false;
    if (results->has_cells)
        results_append(merger->results, results);
    arch_versions_merge(&merger->results->baseline_tools, results->baseline_tools);
    return !results->bench || add_bench(merger, results, path, error);
}

struct results *results_merge(char *const *paths, GError **error)
{
    g_autoptr(results) results = results_new();
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(sharded_run_free);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    struct merger merger = {results, origins, runs, firsts};
    for (; *paths; paths++)
        if (!add_file(&merger, *paths, error))
            return NULL;
    FOR_EACH (const struct sharded_run, run, runs)
        if (!check_shards(run, runs->len == 1, error))
            return NULL;
    return g_steal_pointer(&results);
}
