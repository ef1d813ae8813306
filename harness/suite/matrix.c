#include "harness/suite/matrix.h"

#include "harness/judge/cells.h"
#include "harness/suite/cell_facts.h"
#include "harness/support/cleanup.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"

struct matrix {
    const GArray *jobs;
    const struct matrix_options *options;
    struct results **results; /* one for each job */
    int finished;
    GError *error;
    struct progress progress;
};

GArray *matrix_plan(const GPtrArray *arches, const GPtrArray *cases, const GPtrArray *profiles,
                    bool quick)
{
    GArray *jobs = g_array_new(false, false, sizeof(struct job));
    FOR_EACH (const struct arch, arch, arches)
        FOR_EACH (const struct profile, profile, profiles)
            FOR_EACH (const struct test_case, test_case, cases)
                if (profile_concerns(profile, arch) &&
                    (!profile->replayed || profile_takes(profile, test_case->name)) &&
                    (!quick || is_in_quick_set(test_case, profile)))
                    g_array_append_vals(jobs, &(struct job){arch, test_case, profile}, 1);
    return jobs;
}

static void digest_word(GChecksum *digest, const char *word)
{
    g_checksum_update(digest, (const uint8_t *)word, (gssize)strlen(word) + 1);
}

struct shard matrix_shard(GArray *jobs, const GPtrArray *columns, unsigned index, unsigned count)
{
    g_autoptr(GChecksum) selection = g_checksum_new(G_CHECKSUM_SHA1);
    unsigned kept = 0, dealt = 0, skipped = 0;
    FOR_EACH (const struct column, column, columns)
        digest_word(selection, column->name);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct job job = g_array_index(jobs, struct job, i);
        g_autofree char *reason = skip_reason(job.arch, job.test_case, job.profile);
        digest_word(selection, job.arch->name);
        digest_word(selection, job.test_case->name);
        digest_word(selection, job.profile->name);
        if ((reason ? skipped++ : dealt++) % count == index - 1)
            g_array_index(jobs, struct job, kept++) = job;
    }
    g_array_set_size(jobs, kept);
    return (struct shard){index, count, intern_printf("%.12s", g_checksum_get_string(selection))};
}

GPtrArray *matrix_components(const GArray *jobs, const GPtrArray *columns)
{
    GPtrArray *components = arguments_new();
    FOR_EACH (const struct job, job, jobs) {
        g_autofree char *reason = skip_reason(job->arch, job->test_case, job->profile);
        if (!reason) {
            add_guest_components(components, job->arch, job->profile);
            columns_add_components(columns, job->arch, components);
        }
    }
    return components;
}

static bool run_job(const struct job *job, const struct matrix_options *options,
                    const struct cell *name, struct results *results, GError **error)
{
    struct judge_options judge = options->judge;
    g_autoptr(GPtrArray) running = g_ptr_array_new(), spared = g_ptr_array_new();
    bool sparing = options->sparing && !profile_runs_in_process(job->profile, name->test_case);
    FOR_EACH (struct column, column, judge.columns)
        g_ptr_array_add(sparing && column->in_process ? spared : running, column);
    judge.columns = running;
    judge.jobs = 1;
    g_autofree char *directory = scratch_directory(error);
    if (!directory)
        return false;
    g_autofree char *path =
        options->record(job, &options->tools, options->timeout, directory, error);
    g_autoptr(reader) reader = path ? reader_open(path, error) : NULL;
    bool judged = reader && cells_judge(results, name, reader, &judge, error) &&
                  options->finish(options->finish_data, results, path, error);
    FOR_EACH (struct cell, cell, results->cells) {
        cell->has_frame_pointers = cell_walks_frame_pointers(cell);
        cell->frame_pointers = profile_keeps_frame_pointers(job->profile, job->arch);
    }
    cells_add_unjudged(
        results, name, spared, CELL_SKIP,
        "an in-process unwinder is slow, and runs here only if --unwinder and --case "
        "name this cell");
    remove_tree(directory);
    return judged;
}

static void work(void *argument, void *shared)
{
    struct matrix *matrix = shared;
    const struct job *job = argument;
    const GPtrArray *columns = matrix->options->judge.columns;
    struct cell name = {job->arch->name, job->test_case->name, job->profile->name,
                        .source = job->profile->replayed ? SOURCE_REPLAY : SOURCE_LIVE,
                        .since = MAX(job->test_case->since, job->profile->since)};
    struct results *results = results_new();
    g_autofree char *reason = skip_reason(job->arch, job->test_case, job->profile);
    const struct guest_tools *tools = &matrix->options->tools;
    if (!reason && !tools->compiler)
        reason = g_strdup(compiler_skip_reason(tools->pinned, job->arch, job->profile));
    GError *error = NULL;
    if (reason) {
        cells_add_unjudged(results, &name, columns, CELL_SKIP, reason);
    } else if (g_atomic_pointer_get(&matrix->error)) {
        cells_add_unjudged(results, &name, columns, CELL_ERROR, "not run, after an earlier error");
    } else if (!run_job(job, matrix->options, &name, results, &error)) {
        results_drop_cells(results);
        cells_add_unjudged(results, &name, columns, CELL_ERROR, error->message);
        if (error_status(error) != STATUS_BROKEN_TOOLS ||
            !g_atomic_pointer_compare_and_exchange(&matrix->error, NULL, error))
            g_error_free(error);
    }
    matrix->results[job - (const struct job *)matrix->jobs->data] = results;
    progress_show_done(&matrix->progress, g_atomic_int_add(&matrix->finished, 1) + 1);
}

bool matrix_run(const GArray *jobs, const struct matrix_options *options, struct results *results,
                GError **error)
{
    g_autofree struct results **each = g_new0(struct results *, jobs->len);
    struct matrix matrix = {jobs, options, each,
                            .progress = progress_start("running", jobs->len, "programs")};
    GThreadPool *pool = g_thread_pool_new(work, &matrix, options->judge.jobs, true, error);
    if (!pool)
        return false;
    for (unsigned i = 0; i < jobs->len; i++)
        g_thread_pool_push(pool, &g_array_index(jobs, struct job, i), NULL);
    g_thread_pool_free(pool, false, true);
    progress_clear();
    for (unsigned i = 0; i < jobs->len; i++) {
        results_append(results, each[i]);
        results_free(each[i]);
    }
    return pass_on(error, matrix.error);
}
