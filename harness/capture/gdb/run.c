#include "harness/capture/gdb/run.h"

#include "harness/capture/gdb/breakpoints.h"

#include <signal.h>

#define SIGINFO_CODE 8
#define SIGINFO_READ 20
#define LETTING_GO_SECONDS 5

enum trap_origin {
    ORIGIN_STEP, /* or the stub doesn't say */
    ORIGIN_INSTRUCTION,
    ORIGIN_SENT,
};

/* A signal that was sent has a code of zero or less, and names its sender. */
static enum trap_origin read_trap_origin(struct remote *remote)
{
    const struct arch *arch = remote->arch;
    const char *reply =
        connection_ask(&remote->connection, "qXfer:siginfo:read::0,%x", SIGINFO_READ);
    g_autoptr(GString) info = g_string_new(NULL);
    if ((reply[0] != 'l' && reply[0] != 'm') ||
        !packet_unescape(reply + 1, remote->connection.reply->len - 1, info) ||
        info->len < SIGINFO_READ)
        return ORIGIN_STEP;
    const uint8_t *fields = (const uint8_t *)info->str + SIGINFO_CODE;
    int32_t code = (int32_t)arch_integer(arch, fields, 4);
    if (code <= 0)
        return code < 0 || arch_integer(arch, fields + arch->word_size, 4) ? ORIGIN_SENT
                                                                           : ORIGIN_STEP;
    return code == TRAP_BRKPT ? ORIGIN_INSTRUCTION : ORIGIN_STEP;
}

/*
 * A thread may hit a breakpoint just as another's stop is reported. The stub then reports its trap
 * when it is next resumed, by which time that breakpoint may be gone. Says whether the stopped
 * thread has had the chance, since its last stop.
 */
static bool may_be_late(struct remote *remote, const struct run *run)
{
    void *id = GUINT_TO_POINTER(remote->stop.thread.thread), *last;
    bool known = g_hash_table_lookup_extended(remote->threads, id, NULL, &last);
    bool late = known && GPOINTER_TO_SIZE(last) != remote->shared_runs;
    remote->shared_runs += run->all_threads && run->count;
    if (known)
        g_hash_table_insert(remote->threads, id, GSIZE_TO_POINTER(remote->shared_runs));
    return late && !remote->is_qemu;
}

static bool trap_is_the_guests(struct remote *remote, const struct run *run, uint64_t start)
{
    uint64_t pc = remote_pc(remote);
    bool late = may_be_late(remote, run), at_stop = false;
    for (size_t i = 0; i < run->count; i++)
        at_stop |= run->stops[i] == pc;
    if (remote->stop.kind != STOP_SIGNAL || remote->stop.number != GDB_SIGTRAP)
        return false;
    if (pc != start && (at_stop || run->single_step) && !run->syscalls)
        return false;
    if (remote->is_qemu)
        return at_stop || run->single_step
                   ? run->syscalls && read_trap_origin(remote) == ORIGIN_SENT
                   : true;
    enum trap_origin origin = read_trap_origin(remote);
    return origin == ORIGIN_SENT || (origin == ORIGIN_INSTRUCTION && !at_stop && !late &&
                                     (!run->single_step || pc == start));
}

/* QEMU keeps breakpoints outside the guest's memory, and drops them at a detach. */
static void let_process_go(struct remote *remote, struct thread_id other, struct thread_id kept)
{
    if (!remote->is_qemu) {
        remote_select(remote, other);
        breakpoints_remove_copies(remote);
    }
    remote_select(remote, kept);
    remote_detach(remote, other);
    if (!remote->is_qemu)
        remote_select(remote, kept);
    remote->stop.thread = kept;
}

static void follow_fork(struct remote *remote)
{
    struct thread_id parent = remote->stop.thread, child = remote->stop.child;
    if (!remote->follows_child)
        return let_process_go(remote, child, parent);
    let_process_go(remote, parent, child);
    g_hash_table_remove_all(remote->threads);
    remote_note_thread(remote, child.thread);
}

/* The child shares its parent's memory until it execs or ends, so there are no breakpoints then. */
static void follow_vfork(struct remote *remote, const struct run *run)
{
    if (remote->follows_child)
        return (void)connection_fail(&remote->connection, STATUS_BAD_INPUT,
                                     "a child of vfork can't be followed through this gdb stub, "
                                     "since breakpoints in it would be in its parent too");
    let_process_go(remote, remote->stop.child, remote->stop.thread);
    breakpoints_remove(remote);
    remote_resume(remote, 'c', 0, 0);
    if (remote_wait(remote))
        breakpoints_insert(remote, run->stops, run->count);
}

/* Returns false for a stop that the caller must see. */
static bool handle_event(struct remote *remote, const struct run *run)
{
    switch (remote->stop.kind) {
    case STOP_FORKED:
        follow_fork(remote);
        return true;
    case STOP_VFORKED:
        follow_vfork(remote, run);
        return true;
    case STOP_THREAD_EXITED:
        g_hash_table_remove(remote->threads, GUINT_TO_POINTER(remote->stop.thread.thread));
        return true;
    case STOP_THREAD_CREATED:
        remote_note_thread(remote, remote->stop.thread.thread);
        return false;
    case STOP_EXECED:
        breakpoints_forget(remote);
        return false;
    default:
        return false;
    }
}

bool run_guest(struct remote *remote, struct run run)
{
    char action = run.single_step ? 's' : 'c', others = run.all_threads ? 'c' : 0;
    uint64_t start = remote_pc(remote);
    breakpoints_insert(remote, run.stops, run.count);
    remote_resume(remote, action, run.signal, others);
    while (remote_wait(remote) && handle_event(remote, &run) && remote_alive(remote))
        remote_resume(remote, action, 0, others);
    if (remote_alive(remote)) {
        breakpoints_remove(remote);
        remote->stop.guests_trap = trap_is_the_guests(remote, &run, start);
    }
    return remote_alive(remote);
}

void run_to_end(struct remote *remote, int signal)
{
    while (run_guest(remote, (struct run){.signal = signal, .all_threads = true, .syscalls = true}))
        signal = remote_signal(remote);
}

void let_guest_go(struct remote *remote)
{
    struct connection *connection = &remote->connection;
    GError *cause = g_steal_pointer(&connection->error);
    bool timed_out = connection->timed_out;
    connection->deadline = g_get_monotonic_time() + LETTING_GO_SECONDS * G_TIME_SPAN_SECOND;
    if (remote->running) {
        /* An interrupt that crosses a stop would reach the guest later, as a SIGINT. */
        if (!connection_poll(connection, G_TIME_SPAN_SECOND))
            connection_interrupt(connection);
        remote_wait(remote);
    }
    if (remote_alive(remote)) {
        if (remote->stop.kind != STOP_EXECED)
            breakpoints_remove(remote);
        remote_detach(remote, remote->stop.thread);
    }
    if (cause) {
        g_clear_error(&connection->error);
        connection->error = cause;
        connection->timed_out = timed_out;
    }
}
