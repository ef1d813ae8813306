#include "harness/bench/timing.h"

#include "harness/results/results.h"
#include "harness/support/terminal.h"
#include "harness/worker/pool.h"

#include <math.h>

#define REFERENCE_UNWINDER "libdw"
#define ROUND_NANOSECONDS 5000000

/* One unwinder, or one of its variants, in a worker of its own. */
struct timed_unwinder {
    struct bench_result result;
    struct worker_process *worker;
    struct timing warm[MAX_ROUNDS], cold[MAX_ROUNDS];
};

static void timed_unwinder_free(void *argument)
{
    g_autofree struct timed_unwinder *unwinder = argument;
    worker_destroy(unwinder->worker);
}

static bool await(struct timed_unwinder *unwinder, bool sent, const struct timing_options *options)
{
    enum outcome outcome =
        sent ? worker_await(unwinder->worker, options->walk.timeout) : OUTCOME_DIED;
    if (outcome == OUTCOME_DONE)
        return true;
    process_kill(&unwinder->worker->process);
    unwinder->result.reason = outcome == OUTCOME_STUCK ? "it hung" : "it crashed";
    return false;
}

static bool ask(struct timed_unwinder *unwinder, enum request_type type,
                const struct timing_options *options)
{
    struct request request = {type, .size = ROUND_NANOSECONDS};
    return !unwinder->result.reason &&
           await(unwinder, send_all(unwinder->worker->socket, &request, sizeof(request)), options);
}

/* Starts a worker for a column, and one for each of its variants, and sends them the workload. */
static bool start_column(GPtrArray *unwinders, const struct column *column,
                         const struct workload *workload, const struct timing_options *options,
                         GError **error)
{
    g_auto(GStrv) variants = NULL;
    for (unsigned i = 0; i == 0 || (variants && variants[i - 1]); i++) {
        struct worker_process *worker =
            worker_acquire(column, workload->arch, &options->walk, error);
        if (!worker)
            return false;
        const char *name =
            i ? intern_printf("%s (%s)", column->name, variants[i - 1]) : intern_text(column->name);
        struct bench_result result = {workload->arch->name, workload->name, name,
                                      .snapshots = workload->batch->count};
        struct timed_unwinder *unwinder =
            LIST_ADD(&unwinders, struct timed_unwinder, result, .worker = worker);
        struct request request = {REQUEST_HOLD, .variant = i,
                                  .stack_size =
                                      column_stack_size(column, options->walk.stack_size)};
        if (await(unwinder, worker_send_batch(worker, request, workload->batch, NULL), options) &&
            i == 0) {
            g_autofree char *names = worker_text(worker);
            variants = g_strsplit(names, "\n", -1);
        }
        if (ask(unwinder, REQUEST_WARM_UP, options))
            unwinder->result.peak_bytes = worker->memory->timing.peak_bytes;
    }
    return true;
}

static GPtrArray *start_all(const struct workload *workload, const struct timing_options *options,
                            GError **error)
{
    g_autoptr(GPtrArray) unwinders = g_ptr_array_new_with_free_func(timed_unwinder_free);
    FOR_EACH (const struct column, column, options->columns)
        if (!start_column(unwinders, column, workload, options, error))
            return NULL;
    return g_steal_pointer(&unwinders);
}

/*
 * Compares the worker's last walks with the truth, and marks the wrong ones in `missed` if there is
 * one. The unwinder can write to the worker's memory, so every size in it is checked.
 */
static void judge(struct timed_unwinder *unwinder, const struct workload *workload, bool *missed)
{
    const volatile struct worker_memory *memory = unwinder->worker->memory;
    size_t offset = 0, room = WORKER_MEMORY_SIZE - sizeof(*memory) - sizeof(struct walk_record);
    g_auto(replay) replay;
    replay_init(&replay, workload->arch, workload->batch);
    for (size_t index = 0; replay_next(&replay, NULL); index++) {
        const volatile struct walk_record *record =
            (const volatile void *)(memory->records + offset);
        struct walk walk = {WALK_OUTERMOST, record->frame_count, (const uint64_t *)record->words,
                            .frame_words = 1};
        struct verdict verdict;
        if (walk.depth > room / sizeof(uint64_t) ||
            (offset += sizeof(*record) + walk.depth * sizeof(uint64_t)) > room) {
            unwinder->result.reason = "it overwrote its worker's results";
            return;
        }
        if (verdict_compare(&verdict, &replay, &walk))
            unwinder->result.exact++;
        else if (missed)
            missed[index] = true;
    }
}

static void time_round(struct timed_unwinder *unwinder, bool cold, int round,
                       const struct workload *workload, const struct timing_options *options)
{
    if (!ask(unwinder, cold ? REQUEST_TIME_COLD : REQUEST_TIME_WARM, options))
        return;
    struct timing timing = unwinder->worker->memory->timing;
    (cold ? unwinder->cold : unwinder->warm)[round] = timing;
    if (!timing.frames || !timing.walks || !timing.nanoseconds)
        unwinder->result.reason = "it reported no frame";
    else if (!cold && round == 0 && workload->batch->truth)
        judge(unwinder, workload, NULL);
}

static double per_frame(const struct timing *timing)
{
    return (double)timing->nanoseconds / (double)timing->frames;
}

/* A ratio is taken within each round, where both ran under the same load. */
static struct bench_times summarise(const struct timing *own, const struct timing *reference,
                                    unsigned rounds)
{
    double times[MAX_ROUNDS], rates[MAX_ROUNDS], ratios[MAX_ROUNDS];
    for (unsigned i = 0; i < rounds; i++) {
        times[i] = per_frame(&own[i]);
        rates[i] = (double)own[i].walks * 1e9 / (double)own[i].nanoseconds;
        ratios[i] = reference ? per_frame(&reference[i]) / times[i] : 0;
    }
    double middle = median(times, rounds);
    return (struct bench_times){middle, times[0], times[rounds - 1], llround(median(rates, rounds)),
                                median(ratios, rounds)};
}

static void add_result(struct benchmark *benchmark, const struct timed_unwinder *unwinder,
                       const struct timed_unwinder *reference, bool has_truth)
{
    struct bench_result *result =
        list_add(&benchmark->results, g_memdup2(&unwinder->result, sizeof(*result)));
    if (result->reason)
        return;
    result->timed = true;
    result->judged = has_truth;
    result->frames_per_walk = (double)unwinder->warm[0].frames / (double)unwinder->warm[0].walks;
    result->warm = summarise(unwinder->warm, reference ? reference->warm : NULL, benchmark->rounds);
    result->cold = summarise(unwinder->cold, reference ? reference->cold : NULL, benchmark->rounds);
}

static void add_all(struct benchmark *benchmark, const GPtrArray *unwinders,
                    const struct workload *workload, const struct timing_options *options)
{
    const struct arch *arch = workload->arch;
    const struct timed_unwinder *reference = NULL;
    g_auto(versions) tools = {0};
    versions_set_all(&tools, &workload->tools);
    workers_add_versions(&tools, options->columns, arch, &options->walk);
    FOR_EACH (const struct timed_unwinder, unwinder, unwinders)
        if (g_str_equal(unwinder->result.unwinder, REFERENCE_UNWINDER) && !unwinder->result.reason)
            reference = unwinder;
    tools_used_add(&benchmark->tools, arch->name, &tools);
    FOR_EACH (const struct timed_unwinder, unwinder, unwinders)
        add_result(benchmark, unwinder, reference, workload->batch->truth != NULL);
    LIST_ADD(&benchmark->workloads, struct bench_workload, arch->name, workload->name,
             workload->batch->count, workload->frames, workload->return_addresses);
}

bool time_unwinders(const struct workload *workload, const struct timing_options *options,
                    struct benchmark *benchmark, GError **error)
{
    g_autoptr(GPtrArray) unwinders = start_all(workload, options, error);
    if (!unwinders)
        return false;
    for (int cold = 0; cold <= 1; cold++) {
        for (int round = 0; round < options->rounds; round++) {
            progress_show("timing %s on %s, %s: round %d of %d", workload->name,
                          workload->arch->name, cold ? "cold" : "warm", round + 1, options->rounds);
            for (unsigned i = 0; i < unwinders->len; i++)
                time_round(unwinders->pdata[(i + round) % unwinders->len], cold, round, workload,
                           options);
        }
    }
    add_all(benchmark, unwinders, workload, options);
    return true;
}

struct workload *where_all_are_exact(const struct workload *workload,
                                     const struct timing_options *options, GError **error)
{
    if (!workload->batch->truth)
        return fail_null(error, STATUS_BAD_INPUT, "%s has no truth to be exact against",
                         workload->name);
    g_autoptr(GPtrArray) unwinders = start_all(workload, options, error);
    g_autofree bool *missed = g_new0(bool, workload->batch->count);
    FOR_EACH (struct timed_unwinder, unwinder, unwinders)
        if (!unwinder->result.reason)
            judge(unwinder, workload, missed);
    return unwinders ? workload_without(workload, missed, error) : NULL;
}

static const char *processor_name(void)
{
    g_autoptr(GRegex) line = g_regex_new("^model name\\s*: ([ -~]+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) ||
        !g_regex_match(line, text, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return intern_text(name);
}

struct benchmark benchmark_start(const struct timing_options *options)
{
    return (struct benchmark){RESULTS_VERSION, options->rounds, options->walk.stack_size,
                              .processor = processor_name()};
}
