#include "harness/stub/session.h"

#include "arch/stepping.h"
#include "harness/capture/tracer.h"
#include "harness/stub/approach.h"
#include "harness/stub/stepper.h"
#include "harness/support/terminal.h"

#include <inttypes.h>
#include <sys/wait.h>

#define PROGRESS_STEPS 1024

struct session {
    struct remote *remote;
    struct memory_map map;
    struct stepper stepper;
    struct tracer *tracer;
    GHashTable *threads; /* struct traced_thread, by the stub's number */
    struct thread_id last;
    uint64_t steps;
};

static bool read_memory(void *source, uint64_t address, void *buffer, size_t size)
{
    return remote_read(((struct session *)source)->remote, address, buffer, size);
}

static bool find_mapping(void *source, uint64_t address, struct mapping *mapping)
{
    struct memory_map *map = &((struct session *)source)->map;
    const struct region *region = memory_map_find(map, address);
    if (!region)
        return false;
    *mapping = region->mapping;
    mapping->path = g_strdup(memory_map_file(map, region));
    return true;
}

static uint64_t read_registers(void *remote, uint64_t wanted, uint64_t *registers)
{
    return remote_read_registers(remote, wanted, registers);
}

static void add_thread(struct session *session, bool joined)
{
    g_hash_table_insert(session->threads, GUINT_TO_POINTER(session->remote->stop.thread.thread),
                        tracer_add_thread(session->tracer, session->remote, joined));
}

/* The thread that forked goes on in the child, under a new number, and alone. */
static void enter_child(struct session *session)
{
    struct thread_id child = session->remote->stop.thread;
    void *thread = NULL;
    g_hash_table_steal_extended(session->threads, GUINT_TO_POINTER(session->last.thread), NULL,
                                &thread);
    g_hash_table_remove_all(session->threads);
    if (thread)
        g_hash_table_insert(session->threads, GUINT_TO_POINTER(child.thread), thread);
    g_array_set_size(session->stepper.parking.threads, 0);
    if (session->map.emulator)
        session->map.emulator = (pid_t)child.process;
}

static gboolean has_left_parking(void *id, void *thread, void *argument)
{
    const struct session *session = argument;
    (void)thread;
    return GPOINTER_TO_UINT(id) != session->remote->stop.thread.thread &&
           !parking_holds(&session->stepper.parking, GPOINTER_TO_UINT(id));
}

/* Returns NULL for a thread that was there before the window, and so has no known chain. */
static struct traced_thread *stopped_thread(struct session *session)
{
    struct remote *remote = session->remote;
    struct thread_id id = remote->stop.thread;
    void *key = GUINT_TO_POINTER(id.thread);
    if (id.process != session->last.process)
        enter_child(session);
    if (remote->is_qemu && id.thread != session->last.thread)
        g_hash_table_foreach_remove(session->threads, has_left_parking, session);
    session->last = id;
    if (remote->stop.kind == STOP_THREAD_EXITED) {
        g_hash_table_remove(session->threads, key);
    } else if (!g_hash_table_contains(session->threads, key)) {
        if (remote->stop.kind == STOP_THREAD_CREATED ||
            session->stepper.parking.resumed == id.thread)
            add_thread(session, false);
        else if (remote->is_qemu)
            connection_fail(&remote->connection, STATUS_BAD_INPUT, UNFOLLOWED_THREAD);
    }
    return g_hash_table_lookup(session->threads, key);
}

/* Only the bytes that an instruction can reach are read again, however deep the stack is. */
static bool take_step(struct session *session)
{
    struct remote *remote = session->remote;
    struct traced_thread *thread = stopped_thread(session);
    uint8_t bytes[MAX_INSTRUCTION_SIZE];
    struct instruction next;
    bool fetched = !session->stepper.signal && remote->stop.kind != STOP_THREAD_EXITED &&
                   memory_map_decode(&session->map, remote_pc(remote), bytes, &next);
    if (fetched && thread) {
        if (!tracer_step(thread, &next, false))
            return false;
        struct reach reach = stepping_reach(remote->arch, &next, bytes, remote->registers.values);
        if (reach.size)
            tracer_store(thread, reach.address, reach.size);
    }
    stepper_advance(&session->stepper, fetched ? &next : NULL);
    return true;
}

/* QEMU's stub loses a signal after a detach, so it is seen through to the end. */
static void release(struct remote *remote, int signal)
{
    if (!remote->is_qemu)
        return remote_detach(remote);
    while (remote_run_to(remote, NULL, 0, signal, 'c'))
        signal = remote->stop.number;
}

/* Threads that are parked can't be let go, so they are stepped until only one is left. */
static const char *follow(struct session *session, bool show_progress)
{
    struct remote *remote = session->remote;
    struct stepper *stepper = &session->stepper;
    while (remote_alive(remote) && !stepper->replaced &&
           (!tracer_is_closed(session->tracer) || stepper->parking.threads->len)) {
        if (!take_step(session)) {
            if (remote->is_qemu)
                connection_send(&remote->connection, "k");
            else
                remote_detach(remote);
            return ENDING_LIMIT;
        }
        if (show_progress && ++session->steps % PROGRESS_STEPS == 0)
            progress_show("stepping: %" PRIu64 " instructions", session->steps);
    }
    if (remote_alive(remote))
        release(remote, stepper->signal);
    /* QEMU's socket closes at an exec, and after the window nothing else can be lost. */
    if (remote->connection.closed && (stepper->replaced || tracer_is_closed(session->tracer)))
        g_clear_error(&remote->connection.error);
    return stepper->replaced ? ENDING_EXEC : ENDING_EXIT;
}

static void record(struct session *session, const struct capture_settings *settings,
                   struct capture_outcome *outcome, bool show_progress)
{
    struct remote *remote = session->remote;
    const struct guest guest = {remote->arch, session, read_memory, find_mapping, read_registers};
    struct approach approach;
    const char *ending = ENDING_EXIT;
    session->tracer = tracer_new(&guest, settings, outcome);
    session->threads =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tracer_remove_thread);
    session->last = remote->stop.thread;
    if (approach_window(&session->map, settings->from, &approach)) {
        stepper_init(&session->stepper, &session->map);
        if (remote->stop.thread.process != session->last.process)
            enter_child(session);
        session->last = remote->stop.thread;
        add_thread(session, !approach.at_program_entry);
        ending = follow(session, show_progress);
        stepper_clear(&session->stepper);
    }
    outcome->function_found |= approach.function_found;
    g_hash_table_unref(session->threads);
    tracer_finish(session->tracer, ending);
    tracer_free(session->tracer);
}

int session_run(struct remote *remote, const struct capture_settings *settings,
                struct capture_outcome *outcome, bool show_progress)
{
    struct session session = {.remote = remote};
    if (!arch_stepping(remote->arch))
        return connection_fail(&remote->connection, STATUS_BAD_INPUT,
                               "%s can't be captured through a gdb stub", remote->arch->name);
    if (memory_map_init(&session.map, remote, settings->program, settings->sysroot))
        record(&session, settings, outcome, show_progress);
    memory_map_clear(&session.map);
    const struct stop *stop = &remote->stop;
    return stop->kind == STOP_EXITED   ? W_EXITCODE(stop->number, 0)
           : stop->kind == STOP_KILLED ? W_EXITCODE(0, signal_from_gdb(stop->number))
                                       : 0;
}
