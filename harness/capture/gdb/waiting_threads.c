#include "harness/capture/gdb/waiting_threads.h"

#include "harness/capture/gdb/guest_syscall.h"

#include <signal.h>
#include <sys/mman.h>

#define MASK_SIZE 8
#define POLL_MICROSECONDS 100
#define MAX_POLL_MICROSECONDS 10000

/* The instructions that a thread waits in, of MOVE_SIZE bytes each. The signal mask follows. */
enum slot {
    SLOT_CALL,
    SLOT_KEEP_RESULT,
    SLOT_KEEP_FLAGS,
    SLOT_NUMBER,
    SLOT_MASK,
    SLOT_MASK_SIZE,
    SLOT_SUSPEND,
    SLOT_END,
    SLOT_DATA = 16,
};

enum scratch {
    SCRATCH_RESULT,
    SCRATCH_FLAGS,
    SCRATCH_NUMBER,
    SCRATCH_MASK,
    SCRATCH_MASK_SIZE
};

struct waiting_thread {
    uint32_t id;
    struct register_file before; /* without its text */
    bool calling, starts_thread;
};

enum thread_state {
    THREAD_RUNNING,
    THREAD_BLOCKED, /* in a system call of the guest's, or in the stub */
    THREAD_WAITING,
    THREAD_GONE,
};

void waiting_init(struct waiting *waiting, struct memory_map *map)
{
    const struct arch *arch = map->remote->arch;
    uint64_t free = arch->callee_saved & ~REGISTER_BIT(arch->syscall.number);
    size_t count = 0;
    *waiting =
        (struct waiting){map, .threads = g_array_new(false, false, sizeof(struct waiting_thread))};
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        free &= ~REGISTER_BIT(arch->syscall.arguments[i]);
    FOR_EACH_REGISTER (index, free)
        if (count < G_N_ELEMENTS(waiting->scratch))
            waiting->scratch[count++] = (int)index;
}

void waiting_clear(struct waiting *waiting)
{
    g_array_unref(waiting->threads);
}

static uint64_t slot_address(const struct waiting *waiting, enum slot slot)
{
    return waiting->page + (uint64_t)slot * MOVE_SIZE;
}

static bool write_code(struct waiting *waiting, const struct instruction *site)
{
    struct remote *remote = waiting->map->remote;
    const struct arch *arch = remote->arch;
    const struct syscall_abi *abi = &arch->syscall;
    const int *scratch = waiting->scratch;
    uint8_t code[SLOT_END][MOVE_SIZE], mask[MASK_SIZE];
    if (!remote_read(remote, site->address, code[SLOT_CALL], MOVE_SIZE))
        return false;
    arch_put_integer(arch, code[SLOT_KEEP_RESULT], MOVE_SIZE,
                     arch->encode_move(scratch[SCRATCH_RESULT], abi->result));
    arch_put_integer(arch, code[SLOT_KEEP_FLAGS], MOVE_SIZE,
                     arch->encode_move(scratch[SCRATCH_FLAGS],
                                       abi->error_mask ? abi->error_register : abi->result));
    arch_put_integer(arch, code[SLOT_NUMBER], MOVE_SIZE,
                     arch->encode_move(abi->number, scratch[SCRATCH_NUMBER]));
    arch_put_integer(arch, code[SLOT_MASK], MOVE_SIZE,
                     arch->encode_move(abi->arguments[0], scratch[SCRATCH_MASK]));
    arch_put_integer(arch, code[SLOT_MASK_SIZE], MOVE_SIZE,
                     arch->encode_move(abi->arguments[1], scratch[SCRATCH_MASK_SIZE]));
    memcpy(code[SLOT_SUSPEND], code[SLOT_CALL], MOVE_SIZE);
    memset(mask, 0xff, sizeof(mask));
    arch_put_integer(arch, mask, arch->word_size, ~SIGNAL_BIT(SIGTRAP));
    return remote_write(remote, waiting->page, code, sizeof(code)) &&
           remote_write(remote, slot_address(waiting, SLOT_DATA), mask, sizeof(mask));
}

bool waiting_open(struct waiting *waiting, const struct instruction *site)
{
    struct memory_map *map = waiting->map;
    struct connection *connection = &map->remote->connection;
    const uint64_t arguments[SYSCALL_ARGUMENTS] = {
        0, GUEST_PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0};
    if (!map->emulator)
        return connection_fail(connection, STATUS_BAD_INPUT,
                               "the guest starts a thread, which QEMU's stub can follow only on a "
                               "unix socket: start it with -g PATH");
    return (run_guest_syscall(map->remote, site->address, map->remote->arch->syscall.mmap,
                              arguments, &waiting->page) &&
            write_code(waiting, site)) ||
           connection_fail(connection, STATUS_BROKEN_TOOLS,
                           "the guest can't map a page for its threads to wait in");
}

static const char *status_field(const char *status, const char *name)
{
    const char *found = strstr(status, name);
    return found ? found + strlen(name) : "";
}

/* Adds to `switches` how often the thread has gone to sleep. */
static enum thread_state thread_state(const struct waiting *waiting, uint32_t id,
                                      uint64_t *switches)
{
    /* QEMU blocks SIGSEGV only in sigsuspend, or with every other signal. */
    const uint64_t compared = SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGILL) |
                              SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGTTOU);
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%u/status", waiting->map->emulator, id);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return THREAD_GONE;
    char state = *status_field(status, "\nState:\t");
    uint64_t blocked = status_signals(status, "\nSigBlk:");
    *switches += g_ascii_strtoull(status_field(status, "\nvoluntary_ctxt_switches:\t"), NULL, 10);
    if (state != 'S')
        return state == 'Z' ? THREAD_GONE : THREAD_RUNNING;
    return (blocked & compared) == (compared & ~SIGNAL_BIT(SIGTRAP)) ? THREAD_WAITING
                                                                     : THREAD_BLOCKED;
}

/* Returns the first waiting thread if all are asleep, and otherwise 0. */
static uint32_t first_waiting(struct waiting *waiting, uint64_t *switches)
{
    uint32_t first = 0;
    *switches = 0;
    for (unsigned i = waiting->threads->len; i-- > 0;) {
        uint32_t id = g_array_index(waiting->threads, struct waiting_thread, i).id;
        enum thread_state state = thread_state(waiting, id, switches);
        if (state == THREAD_RUNNING)
            return 0;
        if (state == THREAD_GONE)
            g_array_remove_index(waiting->threads, i);
        if (state == THREAD_WAITING)
            first = id;
    }
    return first;
}

/*
 * A thread that is sent a signal enters the stub by itself. So none is woken until two readings of
 * /proc show that all have stayed asleep, with no packet from the stub.
 */
static void wake_next(struct waiting *waiting)
{
    struct connection *connection = &waiting->map->remote->connection;
    for (gint64 pause = POLL_MICROSECONDS; !connection_poll(connection, pause);
         pause = MIN(2 * pause, MAX_POLL_MICROSECONDS)) {
        uint64_t earlier, later;
        uint32_t next = first_waiting(waiting, &earlier);
        if (next && first_waiting(waiting, &later) == next && later == earlier &&
            !connection_poll(connection, 0) &&
            tgkill(waiting->map->emulator, (pid_t)next, SIGTRAP) == 0)
            return;
    }
}

/* A signal may have stopped the thread anywhere in the code. Only what we changed is put back. */
static void restore(struct waiting *waiting, const struct waiting_thread *thread)
{
    struct remote *remote = waiting->map->remote;
    const struct arch *arch = remote->arch;
    const struct syscall_abi *abi = &arch->syscall;
    const uint64_t *now = remote->registers.values, *before = thread->before.values;
    struct register_file own = remote->registers;
    uint64_t pc = now[arch->pc];
    uint64_t changed = REGISTER_BIT(arch->pc) | REGISTER_BIT(abi->number) |
                       REGISTER_BIT(abi->arguments[0]) | REGISTER_BIT(abi->arguments[1]) |
                       (abi->error_mask ? REGISTER_BIT(abi->error_register) : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(waiting->scratch); i++)
        changed |= REGISTER_BIT(waiting->scratch[i]);
    FOR_EACH_REGISTER (index, changed)
        own.values[index] = before[index];
    bool returned = thread->calling && pc > slot_address(waiting, SLOT_CALL);
    if (returned) {
        bool result_kept = pc > slot_address(waiting, SLOT_KEEP_RESULT);
        bool flags_kept = pc > slot_address(waiting, SLOT_KEEP_FLAGS);
        own.values[arch->pc] += MOVE_SIZE;
        own.values[abi->result] = now[result_kept ? waiting->scratch[SCRATCH_RESULT] : abi->result];
        if (abi->error_mask)
            own.values[abi->error_register] =
                now[flags_kept ? waiting->scratch[SCRATCH_FLAGS] : abi->error_register];
    }
    remote_write_registers(remote, own.values);
    if (returned && thread->starts_thread && !syscall_failed(arch, own.values)) {
        struct waiting_thread child = {(uint32_t)own.values[abi->result], thread->before, true,
                                       false};
        g_array_append_val(waiting->threads, child);
    }
}

static void start_waiting(struct waiting *waiting, const struct instruction *call,
                          bool starts_thread)
{
    struct remote *remote = waiting->map->remote;
    struct waiting_thread thread = {remote->stop.thread.thread, remote->registers, call,
                                    starts_thread};
    struct register_file changed = remote->registers;
    changed.values[remote->arch->pc] = slot_address(waiting, call ? SLOT_CALL : SLOT_NUMBER);
    changed.values[waiting->scratch[SCRATCH_NUMBER]] = remote->arch->syscall.rt_sigsuspend;
    changed.values[waiting->scratch[SCRATCH_MASK]] = slot_address(waiting, SLOT_DATA);
    changed.values[waiting->scratch[SCRATCH_MASK_SIZE]] = MASK_SIZE;
    thread.before.text = NULL;
    g_array_append_val(waiting->threads, thread);
    remote_write_registers(remote, changed.values);
    remote_resume(remote, 'c', 0, 0);
}

static int find_thread(const struct waiting *waiting, uint32_t id)
{
    for (unsigned i = 0; i < waiting->threads->len; i++)
        if (g_array_index(waiting->threads, struct waiting_thread, i).id == id)
            return (int)i;
    return -1;
}

bool waiting_switch(struct waiting *waiting, const struct instruction *call, bool starts_thread)
{
    struct remote *remote = waiting->map->remote;
    start_waiting(waiting, call, starts_thread);
    wake_next(waiting);
    if (!remote_wait(remote))
        return false;
    int index = find_thread(waiting, remote->stop.thread.thread);
    if (index < 0)
        return connection_fail(&remote->connection, STATUS_BAD_INPUT, UNFOLLOWED_THREAD);
    struct waiting_thread thread = g_array_index(waiting->threads, struct waiting_thread, index);
    g_array_remove_index(waiting->threads, index);
    waiting->resumed = thread.id;
    restore(waiting, &thread);
    return remote_alive(remote);
}

bool waiting_holds(const struct waiting *waiting, uint32_t thread)
{
    return find_thread(waiting, thread) >= 0;
}
