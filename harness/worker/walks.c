#include "harness/worker/walks.h"

#include "harness/worker/pool.h"

#include <poll.h>
#include <time.h>

#define WATCH_MILLISECONDS 20
/* A walk that sleeps uses no processor time, but neither does one on a busy machine. */
#define WALL_CLOCK_FACTOR 15
#define MAX_IDLE_DEATHS 2

struct session {
    const struct batch *batch;
    const struct walk_options *options;
    walk_visitor *visit;
    void *data;
    struct worker_process *worker;
    struct replay replay;
    struct walk walk;
    bool stopped;
};

enum outcome {
    OUTCOME_FULL,
    OUTCOME_DONE,
    OUTCOME_DIED,
    OUTCOME_STUCK,
};

static bool send_files(struct worker_process *worker, const GPtrArray *files, uint32_t *numbers)
{
    for (unsigned i = 0; i < files->len; i++) {
        void *number;
        if (!g_hash_table_lookup_extended(worker->files, files->pdata[i], NULL, &number)) {
            g_autoptr(GBytes) content = file_encode(files->pdata[i]);
            struct request request = {REQUEST_FILE, .size = g_bytes_get_size(content)};
            if (!send_all(worker->socket, &request, sizeof(request)) ||
                !send_all(worker->socket, g_bytes_get_data(content, NULL), request.size))
                return false;
            number = GUINT_TO_POINTER(g_hash_table_size(worker->files));
            g_hash_table_insert(worker->files, elf_file_ref(files->pdata[i]), number);
            worker->bytes_sent += request.size;
        }
        numbers[i] = GPOINTER_TO_UINT(number);
    }
    return true;
}

static bool send_batch(struct session *session)
{
    const struct batch *batch = session->batch;
    const GArray *chosen = session->options->chosen;
    int socket = session->worker->socket;
    g_autofree uint32_t *numbers = g_new(uint32_t, batch->files->len);
    struct request request = {
        .type = REQUEST_WALK,
        .files = batch->files->len,
        .chosen = chosen ? chosen->len : 0,
        .count = batch->count,
        .start = session->replay.done,
        .size = g_bytes_get_size(batch->snapshots),
        .stack_size = session->options->stack_size,
    };
    return send_files(session->worker, batch->files, numbers) &&
           send_all(socket, &request, sizeof(request)) &&
           send_all(socket, numbers, request.files * sizeof(uint32_t)) &&
           send_all(socket, chosen ? chosen->data : NULL, request.chosen * sizeof(uint32_t)) &&
           send_all(socket, g_bytes_get_data(batch->snapshots, NULL), request.size);
}

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static enum outcome await_reply(const struct session *session)
{
    const struct worker_process *worker = session->worker;
    double timeout = session->options->timeout, processor_start = 0, wall_start = 0;
    uint64_t watched = UINT64_MAX;
    while (poll(&(struct pollfd){worker->socket, POLLIN, 0}, 1, WATCH_MILLISECONDS) <= 0) {
        clockid_t clock = CLOCK_MONOTONIC;
        clock_getcpuclockid(worker->process.id, &clock);
        double processor = seconds_on(clock), wall = seconds_on(CLOCK_MONOTONIC);
        if (worker->memory->progress != watched) {
            watched = worker->memory->progress;
            processor_start = processor;
            wall_start = wall;
        } else if (processor - processor_start > timeout ||
                   wall - wall_start > WALL_CLOCK_FACTOR * MAX(timeout, 1)) {
            return OUTCOME_STUCK;
        }
    }
    uint8_t answer;
    if (!receive_all(worker->socket, &answer, 1) || answer == REPLY_FAILED)
        return OUTCOME_DIED;
    return answer == REPLY_FULL ? OUTCOME_FULL : OUTCOME_DONE;
}

/* An unwinder can scribble on the shared memory, so nothing in it is trusted. */
static bool deliver(struct session *session, size_t *offset, const enum walk_end *end,
                    GError **error)
{
    const volatile struct walk_record *record =
        (const volatile void *)(session->worker->memory->records + *offset);
    struct walk *walk = &session->walk;
    uint32_t index = record->index;
    walk->depth = record->frame_count;
    walk->end = end ? *end : MIN(record->end, WALK_CRASH);
    walk->words = (const uint64_t *)record->words;
    if (index < session->replay.done || index >= session->batch->count ||
        walk->depth > MAX_WALK_FRAMES)
        return fail(error, STATUS_BROKEN_TOOLS, "%s has overwritten its worker's results",
                    session->worker->unwinder->name);
    while (session->replay.done <= index)
        if (!replay_next(&session->replay, error))
            return false;
    session->stopped = !session->visit(session->data, &session->replay, walk);
    *offset += sizeof(*record) + walk->depth * walk->frame_words * sizeof(uint64_t);
    return true;
}

static bool deliver_all(struct session *session, enum outcome outcome, GError **error)
{
    const volatile struct worker_memory *memory = session->worker->memory;
    size_t offset = 0, used = memory->used;
    while (!session->stopped && offset < MIN(used, WORKER_FULL_AT))
        if (!deliver(session, &offset, NULL, error))
            return false;
    enum walk_end end = outcome == OUTCOME_STUCK ? WALK_HANG : WALK_CRASH;
    return session->stopped || outcome < OUTCOME_DIED || !memory->walking ||
           offset >= WORKER_FULL_AT || deliver(session, &offset, &end, error);
}

/* Sets `finished` unless the worker was lost, in which case another takes over. */
static bool use_worker(struct session *session, bool *finished, GError **error)
{
    struct worker_process *worker = session->worker;
    enum outcome outcome = OUTCOME_FULL;
    if (!send_batch(session))
        return true;
    while (outcome == OUTCOME_FULL) {
        outcome = await_reply(session);
        if (outcome >= OUTCOME_DIED)
            process_kill(&worker->process);
        /* Until it has read the request, a worker's memory holds its last batch. */
        if (worker->memory->started == worker->requests + 1 &&
            !deliver_all(session, outcome, error))
            return false;
        struct request next = {.type = session->stopped ? REQUEST_STOP : REQUEST_MORE};
        if (outcome == OUTCOME_FULL && !send_all(worker->socket, &next, sizeof(next)))
            return true;
        worker->requests++;
    }
    *finished = outcome == OUTCOME_DONE;
    return true;
}

static bool run_session(struct session *session, const struct unwinder *unwinder, GError **error)
{
    for (int idle_deaths = 0; !session->stopped && session->replay.done < session->batch->count;) {
        uint32_t before = session->replay.done;
        bool finished = false;
        session->worker = worker_acquire(unwinder, session->replay.snapshot.arch, error);
        if (!session->worker)
            return false;
        bool fine = use_worker(session, &finished, error);
        (finished ? worker_release : worker_destroy)(session->worker);
        if (!fine || finished)
            return fine;
        idle_deaths = session->replay.done == before ? idle_deaths + 1 : 0;
        if (idle_deaths > MAX_IDLE_DEATHS)
            return fail(error, STATUS_BROKEN_TOOLS, "the worker for %s keeps dying between walks",
                        unwinder->name);
    }
    return true;
}

bool walk_batch(const struct unwinder *unwinder, const struct arch *arch, const struct batch *batch,
                const struct walk_options *options, walk_visitor *visit, void *data, GError **error)
{
    struct session session = {batch, options, visit, data, .walk.frame_words = frame_words(arch)};
    uint8_t position = FRAME_REGISTERS;
    FOR_EACH_REGISTER (index, reported_registers(arch))
        session.walk.positions[index] = position++;
    replay_init(&session.replay, arch, batch);
    GError *cause = NULL;
    /* A worker stops in silence at a malformed snapshot. */
    if (run_session(&session, unwinder, &cause) && !session.stopped && !options->chosen)
        replay_next(&session.replay, &cause);
    replay_clear(&session.replay);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
