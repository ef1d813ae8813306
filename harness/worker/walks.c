#include "harness/worker/walks.h"

#include "harness/worker/pool.h"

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
    struct request request = {REQUEST_WALK, .start = session->replay.done,
                              .stack_size = session->options->stack_size};
    if (!worker_send_batch(worker, request, session->batch, session->options->chosen))
        return true;
    while (outcome == OUTCOME_FULL) {
        outcome = worker_await(worker, session->options->timeout);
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
