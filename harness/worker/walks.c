#include "harness/worker/walks.h"

#include "harness/support/cleanup.h"
#include "harness/worker/frame_stack.h"
#include "harness/worker/perf_walks.h"
#include "harness/worker/pool.h"

#define MAX_IDLE_DEATHS 2
/* A walk gets its time once more for each so many frames of the true chain. */
#define FRAMES_PER_TIMEOUT 50000

struct batch_walk {
    const struct batch *batch;
    const struct walk_options *options;
    walk_visitor *visit;
    void *data;
    struct worker_process *worker;
    struct replay replay;
    struct walk walk;
    enum sharing sharing;
    struct frame_stack last; /* the last walk, if there is sharing */
    bool stopped;
};

static enum sharing sharing_of(const struct column *column, const struct walk_options *options)
{
    if (!options->reuse || options->chosen || column->in_process)
        return SHARING_NONE;
    return column_can_be_spared(column) ? SHARING_JOINED : SHARING_FOUND;
}

/* An unwinder can scribble on the shared memory, so nothing in it is trusted. */
static bool read_record(struct batch_walk *batch_walk, size_t *offset, struct walk *walk,
                        GError **error)
{
    const volatile struct walk_record *record =
        (const volatile void *)(batch_walk->worker->memory->records + *offset);
    walk->depth = record->frame_count;
    walk->end = MIN(record->end, WALK_CRASH);
    walk->traits = record->traits;
    walk->words = (const uint64_t *)record->words;
    *offset += sizeof(*record) + walk->depth * walk->frame_words * sizeof(uint64_t);
    walk->shared = record->shared;
    if (walk->depth > MAX_WALK_FRAMES || *offset >= WORKER_MEMORY_SIZE - WORKER_FULL_AT ||
        walk->shared > MIN(batch_walk->last.depth, MAX_WALK_FRAMES - walk->depth))
        return fail(error, STATUS_BROKEN_TOOLS, "%s has overwritten its worker's results",
                    batch_walk->worker->column->name);
    if (batch_walk->sharing)
        walk->words =
            frame_stack_replace(&batch_walk->last, walk->shared, walk->words, walk->depth);
    walk->depth += walk->shared;
    return true;
}

static bool has_true_pcs(const struct replay *replay, const struct walk *walk, size_t depth)
{
    int pc = replay->snapshot.arch->pc;
    bool same = walk->end < WALK_HANG && walk->depth >= depth;
    for (size_t level = 0; same && level < depth; level++)
        same = walk_register(walk, level, pc) == replay_frame(replay, level)->registers[pc];
    return same;
}

/* 2 if it has the whole stack and no more, 1 if it is exact, and otherwise 0. */
static int merit_of(const struct replay *replay, const struct walk *walk)
{
    return has_true_pcs(replay, walk, replay_judged_depth(replay)) +
           (replay->truth.whole && walk->depth == replay_depth(replay) &&
            has_true_pcs(replay, walk, walk->depth));
}

/* A library with two ways to walk is right only if both are. Its ordinary way is judged first. */
static const struct walk *worse_of(const struct replay *replay, const struct walk *ordinary,
                                   const struct walk *fast)
{
    return replay->batch->truth && merit_of(replay, fast) < merit_of(replay, ordinary) ? fast
                                                                                       : ordinary;
}

static bool deliver(struct batch_walk *batch_walk, size_t *offset, const enum walk_end *end,
                    GError **error)
{
    const volatile struct walk_record *record =
        (const volatile void *)(batch_walk->worker->memory->records + *offset);
    struct walk walk = batch_walk->walk, fast = walk;
    uint32_t index = record->index;
    fast.fast_path = !end && record->follows && batch_walk->worker->column->in_process;
    if (index < batch_walk->replay.done || index >= batch_walk->batch->count)
        return fail(error, STATUS_BROKEN_TOOLS, "%s has overwritten its worker's results",
                    batch_walk->worker->column->name);
    if (!read_record(batch_walk, offset, &walk, error) ||
        (fast.fast_path && !read_record(batch_walk, offset, &fast, error)))
        return false;
    if (end)
        walk.end = *end;
    while (batch_walk->replay.done <= index)
        if (!replay_next(&batch_walk->replay, error))
            return false;
    const struct replay *replay = &batch_walk->replay;
    batch_walk->stopped = !batch_walk->visit(
        batch_walk->data, replay, fast.fast_path ? worse_of(replay, &walk, &fast) : &walk);
    return true;
}

static bool deliver_all(struct batch_walk *batch_walk, enum outcome outcome, GError **error)
{
    const volatile struct worker_memory *memory = batch_walk->worker->memory;
    size_t offset = 0, used = memory->used;
    while (!batch_walk->stopped && offset < MIN(used, WORKER_FULL_AT))
        if (!deliver(batch_walk, &offset, NULL, error))
            return false;
    enum walk_end end = outcome == OUTCOME_STUCK ? WALK_HANG : WALK_CRASH;
    return batch_walk->stopped || outcome < OUTCOME_DIED || !memory->walking ||
           offset >= WORKER_FULL_AT || deliver(batch_walk, &offset, &end, error);
}

static bool has_same_keys(const struct batch_walk *batch_walk)
{
    const struct worker_process *worker = batch_walk->worker;
    const char *signer = batch_walk->batch->signer;
    return signer && worker->column->in_process &&
           signer == tools_fact(batch_walk->options->tools, worker->column->back_end, worker->arch,
                                "qemu");
}

/* With no truth, the most frames that the snapshot's stacks have room for. */
static uint64_t depth_of(const struct replay *replay)
{
    uint64_t bytes = 0;
    FOR_EACH (const struct area, area, replay->snapshot.areas)
        bytes += area->end - area->start;
    return replay->batch->truth ? replay_depth(replay)
                                : bytes / (2 * replay->snapshot.arch->word_size);
}

/* The depth of the snapshot that the worker is at. Only the watchdog learns it. */
static uint64_t depth_in_hand(const struct batch_walk *batch_walk)
{
    const volatile struct worker_memory *memory = batch_walk->worker->memory;
    size_t used = memory->used;
    if (!memory->walking || used >= WORKER_FULL_AT)
        return 0;
    uint32_t index = ((const volatile struct walk_record *)(memory->records + used))->index;
    g_auto(replay) replay;
    replay_init(&replay, batch_walk->worker->arch, batch_walk->batch);
    while (replay.done <= index)
        if (!replay_next(&replay, NULL))
            return 0;
    return depth_of(&replay);
}

static enum outcome await_walks(const struct batch_walk *batch_walk)
{
    const struct worker_process *worker = batch_walk->worker;
    uint64_t stuck_at = UINT64_MAX, timeouts_left = 0;
    enum outcome outcome;
    while ((outcome = worker_await(worker, batch_walk->options->timeout)) == OUTCOME_STUCK &&
           !was_interrupted()) {
        if (worker->memory->progress != stuck_at) {
            stuck_at = worker->memory->progress;
            timeouts_left = depth_in_hand(batch_walk) / FRAMES_PER_TIMEOUT;
        }
        if (!timeouts_left-- && worker->memory->progress == stuck_at)
            break;
    }
    return outcome;
}

/* Sets `finished` unless the worker was lost, in which case another takes over. */
static bool use_worker(struct batch_walk *batch_walk, bool *finished, GError **error)
{
    struct worker_process *worker = batch_walk->worker;
    enum outcome outcome = OUTCOME_FULL;
    struct request request = {
        REQUEST_WALK,
        .start = batch_walk->replay.done,
        .sharing = batch_walk->sharing,
        .stack_size = column_stack_size(worker->column, batch_walk->options->stack_size),
        .timeout = batch_walk->options->timeout,
        .same_keys = has_same_keys(batch_walk)};
    if (!worker_send_batch(worker, request, batch_walk->batch, batch_walk->options->chosen))
        return true;
    while (outcome == OUTCOME_FULL) {
        outcome = await_walks(batch_walk);
        if (!check_not_interrupted(error))
            return false;
        if (outcome == OUTCOME_FAILED) {
            g_autofree char *text = worker_text(worker);
            return fail(error, STATUS_BAD_INPUT, "%s: %s", worker->column->name, text);
        }
        if (outcome >= OUTCOME_DIED)
            process_kill(&worker->process);
        /* Until it has read the request, a worker's memory holds its last batch. */
        if (worker->memory->started == worker->requests + 1 &&
            !deliver_all(batch_walk, outcome, error))
            return false;
        struct request next = {.type = batch_walk->stopped ? REQUEST_STOP : REQUEST_MORE};
        if (outcome == OUTCOME_FULL && !send_all(worker->socket, &next, sizeof(next)))
            return true;
        worker->requests++;
    }
    *finished = outcome == OUTCOME_DONE;
    return true;
}

static bool walk_remaining(struct batch_walk *batch_walk, const struct column *column,
                           GError **error)
{
    for (int idle_deaths = 0;
         !batch_walk->stopped && batch_walk->replay.done < batch_walk->batch->count;) {
        uint32_t before = batch_walk->replay.done;
        bool finished = false;
        batch_walk->worker =
            worker_acquire(column, batch_walk->replay.snapshot.arch, batch_walk->options, error);
        if (!batch_walk->worker)
            return false;
        bool fine = use_worker(batch_walk, &finished, error);
        (finished ? worker_release : worker_destroy)(batch_walk->worker);
        if (!fine || finished)
            return fine;
        idle_deaths = batch_walk->replay.done == before ? idle_deaths + 1 : 0;
        if (idle_deaths > MAX_IDLE_DEATHS)
            return fail(error, STATUS_BROKEN_TOOLS, "the worker for %s keeps dying between walks",
                        column->name);
    }
    return true;
}

bool walk_batch(const struct column *column, const struct arch *arch, const struct batch *batch,
                const struct walk_options *options, walk_visitor *visit, void *data, GError **error)
{
    if (column->origin == ORIGIN_JUDGE)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is no unwinder, so it gives no chain to list, time or compare",
                    column->name);
    if (column->origin == ORIGIN_PERF)
        return perf_walk_batch(column, arch, batch, options, visit, data, error);
    struct batch_walk batch_walk = {batch,
                                    options,
                                    visit,
                                    data,
                                    .walk.frame_words = frame_words(arch),
                                    .sharing = sharing_of(column, options),
                                    .last.frame_words = frame_words(arch)};
    frame_positions(arch, batch_walk.walk.positions);
    replay_init(&batch_walk.replay, arch, batch);
    GError *cause = NULL;
    /* A worker stops in silence at a malformed snapshot. */
    if (walk_remaining(&batch_walk, column, &cause) && !batch_walk.stopped && !options->chosen)
        replay_next(&batch_walk.replay, &cause);
    replay_clear(&batch_walk.replay);
    g_free(batch_walk.last.words);
    return pass_on(error, cause);
}
