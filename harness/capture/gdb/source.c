#include "harness/capture/gdb/source.h"

#include "harness/capture/gdb/stepper.h"
#include "harness/capture/gdb/window_entry.h"
#include "harness/capture/tracer.h"
#include "harness/support/terminal.h"

#include <inttypes.h>
#include <sys/wait.h>

#define PROGRESS_STEPS 1024

struct stub_capture {
    struct remote *remote;
    struct memory_map map;
    struct stepper stepper;
    struct tracer *tracer;
    GHashTable *threads;    /* struct traced_thread, by the stub's number */
    GHashTable *unfollowed; /* the numbers of those that ran in the window with no known chain */
    struct window_entry entry;
    /* A thread that makes another outside the window is stepped, but has no chain until it enters.
     */
    uint32_t maker;
    uint64_t made_at; /* where it will have made it, or 0 once it has */
    struct thread_id last;
    uint64_t steps;
    struct progress progress;
};

static bool read_memory(void *source, uint64_t address, void *buffer, size_t size)
{
    return remote_read(((struct stub_capture *)source)->remote, address, buffer, size);
}

static bool find_mapping(void *source, uint64_t address, struct mapping *mapping)
{
    struct memory_map *map = &((struct stub_capture *)source)->map;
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

static void add_thread(struct stub_capture *capture, bool joined)
{
    g_hash_table_insert(capture->threads, GUINT_TO_POINTER(capture->remote->stop.thread.thread),
                        tracer_add_thread(capture->tracer, capture->remote, joined));
}

/* The thread that forked goes on in the child, under a new number, and alone. */
static void enter_child(struct stub_capture *capture)
{
    struct thread_id child = capture->remote->stop.thread;
    void *thread = NULL;
    g_hash_table_steal_extended(capture->threads, GUINT_TO_POINTER(capture->last.thread), NULL,
                                &thread);
    g_hash_table_remove_all(capture->threads);
    if (thread)
        g_hash_table_insert(capture->threads, GUINT_TO_POINTER(child.thread), thread);
    g_array_set_size(capture->stepper.waiting.threads, 0);
    if (capture->maker == capture->last.thread)
        capture->maker = child.thread;
    if (capture->map.emulator)
        capture->map.emulator = (pid_t)child.process;
}

static gboolean has_ended(void *id, G_GNUC_UNUSED void *thread, void *argument)
{
    const struct stub_capture *capture = argument;
    return GPOINTER_TO_UINT(id) != capture->remote->stop.thread.thread &&
           !stepper_has_thread(&capture->stepper, GPOINTER_TO_UINT(id));
}

static void follow_maker(struct stub_capture *capture)
{
    if (remote_pc(capture->remote) == capture->made_at)
        capture->made_at = 0;
    if (!capture->stepper.signal && is_at_window(&capture->entry)) {
        add_thread(capture, true);
        capture->made_at = capture->maker = 0;
    } else if (tracer_is_open(capture->tracer)) {
        g_hash_table_add(capture->unfollowed, GUINT_TO_POINTER(capture->maker));
    }
}

/* Returns NULL for a thread that was there before the window, and so has no known chain. */
static struct traced_thread *stopped_thread(struct stub_capture *capture)
{
    struct remote *remote = capture->remote;
    struct thread_id id = remote->stop.thread;
    void *key = GUINT_TO_POINTER(id.thread);
    if (id.process != capture->last.process)
        enter_child(capture);
    if (id.thread != capture->last.thread)
        g_hash_table_foreach_remove(capture->threads, has_ended, capture);
    capture->last = id;
    if (capture->maker && id.thread == capture->maker) {
        follow_maker(capture);
    } else if (!g_hash_table_contains(capture->threads, key)) {
        if (remote->stop.kind == STOP_THREAD_CREATED ||
            capture->stepper.waiting.resumed == id.thread)
            add_thread(capture, false);
        else if (remote->is_qemu)
            connection_fail(&remote->connection, STATUS_BAD_INPUT, UNFOLLOWED_THREAD);
        else
            g_hash_table_add(capture->unfollowed, key);
    }
    return g_hash_table_lookup(capture->threads, key);
}

/* Only the bytes that an instruction can reach are read again, however deep the stack is. */
static bool take_step(struct stub_capture *capture)
{
    struct remote *remote = capture->remote;
    struct traced_thread *thread = stopped_thread(capture);
    uint8_t bytes[MAX_INSTRUCTION_SIZE];
    struct instruction next;
    bool fetched = !capture->stepper.signal &&
                   memory_map_decode(&capture->map, remote_pc(remote), bytes, &next);
    if (fetched && thread) {
        next.writes |= sequence_writes(&capture->stepper.sequence, &next);
        if (!tracer_step(thread, &next, false))
            return false;
        uint64_t address;
        uint64_t size = arch_stored_range(remote->arch, &next, remote->registers.values, &address);
        if (size)
            tracer_store(thread, address, size);
    }
    stepper_advance(&capture->stepper, fetched ? &next : NULL);
    return true;
}

/*
 * A waiting thread is in our code and can't be let go, so stepping goes on until none is left.
 * Other threads that are followed must stay so, if the window can open again.
 */
static bool needs_steps(const struct stub_capture *capture)
{
    if (capture->stepper.waiting.threads->len || capture->made_at ||
        tracer_is_open(capture->tracer))
        return true;
    return !tracer_is_closed(capture->tracer) &&
           (capture->stepper.signal ||
            (!capture->remote->is_qemu && g_hash_table_size(capture->threads) > 1));
}

/* Any other that QEMU has by now was made in a way that we didn't see, and runs free. */
static void note_free_threads(struct stub_capture *capture)
{
    struct remote *remote = capture->remote;
    GHashTableIter threads;
    void *id;
    remote_list_threads(remote);
    g_hash_table_iter_init(&threads, remote->threads);
    while (g_hash_table_iter_next(&threads, &id, NULL))
        if (GPOINTER_TO_UINT(id) != remote->stop.thread.thread)
            g_hash_table_add(capture->unfollowed, id);
}

static void start_stepping(struct stub_capture *capture)
{
    struct remote *remote = capture->remote;
    const struct memory_map *map = &capture->map;
    struct thread_id id = remote->stop.thread;
    void *thread = NULL;
    if (id.process != capture->last.process)
        enter_child(capture);
    capture->last = id;
    if (remote->is_qemu)
        note_free_threads(capture);
    bool enters = is_at_window(&capture->entry);
    capture->maker = enters ? 0 : id.thread;
    capture->made_at = enters ? 0 : remote->registers.values[remote->arch->link];
    if (enters)
        g_hash_table_steal_extended(capture->threads, GUINT_TO_POINTER(id.thread), NULL, &thread);
    g_hash_table_remove_all(capture->threads);
    if (!enters)
        return;
    if (!thread)
        return add_thread(capture, remote_pc(remote) != map->bias + map->program->code_entry);
    tracer_rejoin_thread(thread);
    g_hash_table_insert(capture->threads, GUINT_TO_POINTER(id.thread), thread);
}

/* Steps through one opening of the window. Returns the ending, or NULL if it may open again. */
static const char *follow(struct stub_capture *capture, bool show_progress)
{
    struct remote *remote = capture->remote;
    struct stepper *stepper = &capture->stepper;
    do {
        if (!take_step(capture)) {
            if (remote->is_qemu)
                connection_send(&remote->connection, "k");
            else
                let_guest_go(remote);
            return ENDING_LIMIT;
        }
        if (show_progress && ++capture->steps % PROGRESS_STEPS == 0)
            progress_show_done(&capture->progress, capture->steps);
    } while (remote_alive(remote) && !stepper->replaced && needs_steps(capture));
    if (remote_alive(remote) && !stepper->replaced && !tracer_is_closed(capture->tracer))
        return NULL;
    if (remote_alive(remote))
        run_to_end(remote, stepper->signal);
    /* QEMU's socket closes at an exec, and after the window nothing else can be lost. */
    if (remote->connection.closed && (stepper->replaced || tracer_is_closed(capture->tracer)))
        g_clear_error(&remote->connection.error);
    return stepper->replaced ? ENDING_EXEC : ENDING_EXIT;
}

static void record(struct stub_capture *capture, const struct capture_settings *settings,
                   struct store *store, struct capture_outcome *outcome, bool show_progress)
{
    struct remote *remote = capture->remote;
    const struct guest guest = {remote->arch, capture, read_memory, find_mapping, read_registers};
    const char *ending = NULL;
    capture->map.extended = settings->extended;
    capture->tracer = tracer_new(&guest, settings, store, outcome);
    capture->threads =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tracer_remove_thread);
    capture->unfollowed = g_hash_table_new(NULL, NULL);
    capture->last = remote->stop.thread;
    capture->progress = progress_start("stepping", settings->limit, "instructions");
    window_entry_init(&capture->entry, &capture->map, settings->from);
    while (!ending && run_to_window(&capture->entry)) {
        stepper_init(&capture->stepper, &capture->map);
        start_stepping(capture);
        ending = follow(capture, show_progress);
        stepper_clear(&capture->stepper);
    }
    outcome->function_found |= capture->entry.function_found;
    outcome->unfollowed_threads = g_hash_table_size(capture->unfollowed);
    window_entry_clear(&capture->entry);
    tracer_suspend(capture->tracer, ending ? ending : ENDING_EXIT);
    tracer_retire(capture->tracer);
    g_hash_table_unref(capture->unfollowed);
    g_hash_table_unref(capture->threads);
    tracer_free(capture->tracer);
}

int stub_capture_run(struct remote *remote, const struct capture_settings *settings,
                     struct store *store, struct capture_outcome *outcome, bool show_progress)
{
    struct stub_capture capture = {.remote = remote};
    if (memory_map_init(&capture.map, remote, settings->program, settings->sysroot))
        record(&capture, settings, store, outcome, show_progress);
    memory_map_clear(&capture.map);
    if (remote_failed(remote) && !remote->is_qemu && !remote->connection.closed)
        let_guest_go(remote);
    const struct stop *stop = &remote->stop;
    return stop->kind == STOP_EXITED   ? W_EXITCODE(stop->number, 0)
           : stop->kind == STOP_KILLED ? W_EXITCODE(0, signal_from_gdb(stop->number))
                                       : 0;
}
