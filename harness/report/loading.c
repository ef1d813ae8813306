#include "harness/report/loading.h"

#include "harness/support/files.h"

static const char *const statuses[] = {"pass", "xfail", "fail", "xpass", "skip", "error", NULL};

char *cell_title(const json_t *cell)
{
    return g_strjoin("/", text_of(cell, "arch"), text_of(cell, "case"), text_of(cell, "profile"),
                     text_of(cell, "unwinder"), NULL);
}

json_t *results_bench(const json_t *results)
{
    const json_t *bench = results_cells(results) ? json_object_get(results, "bench") : results;
    return json_is_array(json_object_get(bench, "results")) ? (json_t *)bench : NULL;
}

bool results_benchmark(const json_t *results, struct benchmark *bench, const char *path,
                       GError **error)
{
    g_autofree char *text = json_dumps(results_bench(results), 0);
    return !text || (fields_parse(bench, benchmark_fields, text, strlen(text), path, error) &&
                     (benchmark_check(bench, error) || fail_in(error, "%s: ", path)));
}

static bool has_texts(const json_t *object, const char *const *keys, GError **error)
{
    for (; *keys; keys++)
        if (!json_is_string(json_object_get(object, *keys)))
            return fail(error, STATUS_BAD_INPUT, "\"%s\" is missing, or is not a string", *keys);
    return true;
}

/* One that is missing is 0. */
static bool has_counts(const json_t *object, const char *const *keys, GError **error)
{
    for (; *keys; keys++) {
        const json_t *value = json_object_get(object, *keys);
        if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
            return fail(error, STATUS_BAD_INPUT, "\"%s\" is not a count", *keys);
    }
    return true;
}

static bool check_cell(const json_t *cell, GError **error)
{
    static const char *const names[] = {"arch", "case", "profile", "unwinder", "status", NULL};
    static const char *const counts[] = {
        "snapshots", "exact", "unjudged", "instructions", "first", "exact_instructions", NULL};
    const json_t *mismatches = json_object_get(cell, "mismatches"), *mismatch;
    size_t i;
    if (!has_texts(cell, names, error) || !has_counts(cell, counts, error))
        return false;
    if (!g_strv_contains(statuses, text_of(cell, "status")))
        return fail(error, STATUS_BAD_INPUT, "no such status: '%s'", text_of(cell, "status"));
    if (number_of(cell, "exact") > number_of(cell, "snapshots"))
        return fail(error, STATUS_BAD_INPUT, "it has more exact snapshots than snapshots");
    if (number_of(cell, "exact_instructions") > number_of(cell, "instructions"))
        return fail(error, STATUS_BAD_INPUT, "it has more exact instructions than instructions");
    if (mismatches && !json_is_array(mismatches))
        return fail(error, STATUS_BAD_INPUT, "\"mismatches\" is not a list");
    json_array_foreach (mismatches, i, mismatch)
        if (!has_texts(mismatch, (const char *[]){"kind", NULL}, error) ||
            !has_counts(mismatch, counts, error))
            return fail_in(error, "mismatch %zu: ", i + 1);
    return true;
}

static bool check_distinct(const json_t *cells, GError **error)
{
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const json_t *cell;
    size_t i;
    json_array_foreach (cells, i, cell) {
        char *title = cell_title(cell);
        if (!g_hash_table_add(titles, title))
            return fail(error, STATUS_BAD_INPUT, "cell %s is duplicated", title);
    }
    return true;
}

static bool check_results(const json_t *results, GError **error)
{
    const json_t *format = json_object_get(results, "format"), *item;
    const json_t *cells = results_cells(results),
                 *timings = json_object_get(results_bench(results), "results");
    size_t i;
    if (format && json_integer_value(format) != RESULTS_VERSION)
        return fail(error, STATUS_BAD_INPUT, "its \"format\" is not %d, which this version reads",
                    RESULTS_VERSION);
    if (!json_is_array(cells ? cells : timings))
        return fail(error, STATUS_BAD_INPUT, "not the results of run, check, report or bench");
    json_array_foreach (cells, i, item)
        if (!check_cell(item, error))
            return fail_in(error, "cell %zu: ", i + 1);
    return check_distinct(cells, error);
}

json_t *results_load(const char *path, GError **error)
{
    g_autofree char *text = read_text(path, error);
    json_error_t fault;
    json_auto_t *results = text ? json_loads(text, 0, &fault) : NULL;
    if (text && !results)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s:%d: not JSON: %s", path,
                    fault.line, fault.text);
    if (results && !check_results(results, error) && !fail_in(error, "%s: ", path))
        return NULL;
    g_auto(benchmark) bench = {0};
    return results_benchmark(results, &bench, path, error) ? json_incref(results) : NULL;
}
