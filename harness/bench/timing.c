#include "harness/bench/timing.h"

#include "harness/results/results.h"
#include "harness/support/terminal.h"
#include "harness/worker/pool.h"

#include <math.h>

#define TURN_NANOSECONDS 5000000

enum temperature {
    WARM,
    COLD,
};

struct contender {
    char *name;
    struct worker_process *worker;
    const char *failure; /* or NULL */
    uint64_t peak_bytes, exact;
    GArray *timings[2]; /* a struct timing from each round, by temperature */
};

static void contender_free(void *argument)
{
    struct contender *contender = argument;
    worker_destroy(contender->worker);
    g_array_unref(contender->timings[WARM]);
    g_array_unref(contender->timings[COLD]);
    g_free(contender->name);
    g_free(contender);
}

static bool await(struct contender *contender, bool sent, const struct race_options *options)
{
    enum outcome outcome =
        sent ? worker_await(contender->worker, options->walk.timeout) : OUTCOME_DIED;
    if (outcome == OUTCOME_DONE)
        return true;
    process_kill(&contender->worker->process);
    contender->failure = outcome == OUTCOME_STUCK ? "it hung" : "it crashed";
    return false;
}

static bool ask(struct contender *contender, enum request_type type,
                const struct race_options *options)
{
    struct request request = {type, .size = TURN_NANOSECONDS};
    return !contender->failure &&
           await(contender, send_all(contender->worker->socket, &request, sizeof(request)),
                 options);
}

/* Enters an unwinder, and then each of its variants, in workers of their own. */
static bool enter(GPtrArray *contenders, const struct column *column,
                  const struct workload *workload, const struct race_options *options,
                  GError **error)
{
    g_auto(GStrv) variants = NULL;
    for (unsigned i = 0; i == 0 || (variants && variants[i - 1]); i++) {
        struct worker_process *worker = worker_acquire(column, workload->arch, error);
        if (!worker)
            return false;
        struct contender *contender = g_new(struct contender, 1);
        *contender = (struct contender){
            i ? g_strdup_printf("%s (%s)", column->name, variants[i - 1]) : g_strdup(column->name),
            worker,
            .timings = {g_array_new(false, false, sizeof(struct timing)),
                        g_array_new(false, false, sizeof(struct timing))}};
        g_ptr_array_add(contenders, contender);
        struct request request = {REQUEST_HOLD, .variant = i,
                                  .stack_size = options->walk.stack_size};
        if (await(contender, worker_send_batch(worker, request, workload->batch, NULL), options) &&
            i == 0) {
            g_autofree char *names = worker_text(worker);
            variants = g_strsplit(names, "\n", -1);
        }
        if (ask(contender, REQUEST_WARM_UP, options))
            contender->peak_bytes = worker->memory->timing.peak_bytes;
    }
    return true;
}

/*
 * Holds the walks that were last made against the truth, and marks the wrong ones in `missed` if
 * there is one. Nothing in the memory is trusted.
 */
static void judge(struct contender *contender, const struct workload *workload, bool *missed)
{
    const volatile struct worker_memory *memory = contender->worker->memory;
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
            contender->failure = "it overwrote its worker's results";
            return;
        }
        if (verdict_compare(&verdict, &replay, &walk))
            contender->exact++;
        else if (missed)
            missed[index] = true;
    }
}

static void take_turn(struct contender *contender, enum temperature temperature,
                      const struct workload *workload, const struct race_options *options)
{
    if (!ask(contender, temperature == WARM ? REQUEST_TIME_WARM : REQUEST_TIME_COLD, options))
        return;
    struct timing timing = contender->worker->memory->timing;
    g_array_append_val(contender->timings[temperature], timing);
    if (!timing.frames || !timing.walks || !timing.nanoseconds)
        contender->failure = "it reported no frame";
    else if (temperature == WARM && contender->timings[WARM]->len == 1 && workload->batch->truth)
        judge(contender, workload, NULL);
}

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(GArray *numbers)
{
    g_array_sort(numbers, rising);
    const double *sorted = (const double *)numbers->data;
    return (sorted[(numbers->len - 1) / 2] + sorted[numbers->len / 2]) / 2;
}

static double per_frame(const GArray *timings, unsigned round)
{
    const struct timing *timing = &g_array_index(timings, struct timing, round);
    return (double)timing->nanoseconds / (double)timing->frames;
}

/* A ratio is taken within each round, where both met the same conditions. */
static json_t *describe_timings(const GArray *timings, const GArray *reference)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < timings->len; i++) {
        const struct timing *timing = &g_array_index(timings, struct timing, i);
        double time = per_frame(timings, i), ratio = reference ? per_frame(reference, i) / time : 0;
        double rate = (double)timing->walks * 1e9 / (double)timing->nanoseconds;
        g_array_append_val(times, time);
        g_array_append_val(rates, rate);
        g_array_append_val(ratios, ratio);
    }
    double middle = median(times);
    return json_pack("{sf sf sf sI so*}", "ns_per_frame", middle, "lowest",
                     g_array_index(times, double, 0), "highest",
                     g_array_index(times, double, times->len - 1), "walks_per_second",
                     (json_int_t)llround(median(rates)), "speedup",
                     reference ? json_real(median(ratios)) : NULL);
}

static json_t *describe(const struct contender *contender, const struct contender *reference,
                        const struct workload *workload)
{
    json_t *result = json_pack("{ss ss ss si ss*}", "arch", workload->arch->name, "workload",
                               workload->name, "unwinder", contender->name, "snapshots",
                               workload->batch->count, "reason", contender->failure);
    if (contender->failure)
        return result;
    if (workload->batch->truth)
        json_object_set_new(result, "exact", json_integer((json_int_t)contender->exact));
    const struct timing *first = &g_array_index(contender->timings[WARM], struct timing, 0);
    json_object_update_new(result, describe_timings(contender->timings[WARM],
                                                    reference ? reference->timings[WARM] : NULL));
    json_object_update_new(
        result,
        json_pack("{sf sI so}", "frames_per_walk", (double)first->frames / (double)first->walks,
                  "peak_bytes", (json_int_t)contender->peak_bytes, "cold",
                  describe_timings(contender->timings[COLD],
                                   reference ? reference->timings[COLD] : NULL)));
    return result;
}

static void describe_all(const GPtrArray *contenders, const struct workload *workload,
                         json_t *bench)
{
    const char *arch = workload->arch->name;
    const struct contender *reference = NULL;
    FOR_EACH_VERSION (tool, &workload->tools)
        results_note_tool(bench, arch, tool->name, tool->version);
    for (unsigned i = 0; i < contenders->len; i++) {
        const struct contender *contender = contenders->pdata[i];
        const struct column *column = contender->worker->column;
        if (g_str_equal(contender->name, REFERENCE_UNWINDER) && !contender->failure)
            reference = contender;
        if (column->library)
            results_note_tool(bench, arch, column->library, worker_version(column, workload->arch));
    }
    for (unsigned i = 0; i < contenders->len; i++)
        json_array_append_new(json_object_get(bench, "results"),
                              describe(contenders->pdata[i], reference, workload));
    json_array_append_new(json_object_get(bench, "workloads"),
                          json_pack("{ss ss si sI sI}", "arch", arch, "workload", workload->name,
                                    "snapshots", workload->batch->count, "frames",
                                    (json_int_t)workload->frames, "return_addresses",
                                    (json_int_t)workload->return_addresses));
}

bool race(const struct workload *workload, const struct race_options *options, json_t *bench,
          GError **error)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(contender_free);
    for (unsigned i = 0; i < options->columns->len; i++)
        if (!enter(contenders, options->columns->pdata[i], workload, options, error))
            return false;
    for (enum temperature temperature = WARM; temperature <= COLD; temperature++) {
        for (int round = 0; round < options->rounds; round++) {
            progress_show("timing %s on %s, %s: round %d of %d", workload->name,
                          workload->arch->name, temperature == WARM ? "warm" : "cold", round + 1,
                          options->rounds);
            for (unsigned i = 0; i < contenders->len; i++)
                take_turn(contenders->pdata[(i + round) % contenders->len], temperature, workload,
                          options);
        }
    }
    describe_all(contenders, workload, bench);
    return true;
}

struct workload *where_all_are_exact(const struct workload *workload,
                                     const struct race_options *options, GError **error)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(contender_free);
    g_autofree bool *missed = g_new0(bool, workload->batch->count);
    if (!workload->batch->truth) {
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s has no truth to be exact against",
                    workload->name);
        return NULL;
    }
    for (unsigned i = 0; i < options->columns->len; i++)
        if (!enter(contenders, options->columns->pdata[i], workload, options, error))
            return NULL;
    for (unsigned i = 0; i < contenders->len; i++)
        if (!((struct contender *)contenders->pdata[i])->failure)
            judge(contenders->pdata[i], workload, missed);
    return workload_without(workload, missed, error);
}

static json_t *processor_name(void)
{
    g_autoptr(GRegex) line = g_regex_new("^model name\\s*: ([ -~]+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) ||
        !g_regex_match(line, text, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return json_string(name);
}

json_t *bench_new(const struct race_options *options)
{
    return json_pack("{si so* si sI s{} s{} s[] s[]}", "format", RESULTS_VERSION, "processor",
                     processor_name(), "rounds", options->rounds, "stack_size",
                     (json_int_t)options->walk.stack_size, "tools", "tools_by_arch", "workloads",
                     "results");
}
