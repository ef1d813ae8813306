#include "harness/stub/parking.h"

#include "arch/stepping.h"
#include "harness/stub/injection.h"

#include <signal.h>
#include <sys/mman.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define MASK_SIZE 8
#define POLL_MICROSECONDS 100
#define MAX_POLL_MICROSECONDS 10000

/* The instructions of the parking code. Each takes MOVE_SIZE bytes, and the signal mask follows. */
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

enum spare {
    SPARE_RESULT,
    SPARE_FLAGS,
    SPARE_NUMBER,
    SPARE_MASK,
    SPARE_MASK_SIZE,
};

struct parked_thread {
    uint32_t id;
    struct register_file before; /* without its text */
    bool calling, starts_thread;
};

enum thread_state {
    THREAD_RUNNING,
    THREAD_BLOCKED, /* in a system call of the guest's, or in the stub */
    THREAD_PARKED,
    THREAD_GONE,
};

void parking_init(struct parking *parking, struct memory_map *map)
{
    const struct arch *arch = map->remote->arch;
    uint64_t free = arch->callee_saved & ~REGISTER_BIT(arch->syscall.number);
    size_t count = 0;
    *parking =
        (struct parking){map, .threads = g_array_new(false, false, sizeof(struct parked_thread))};
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        free &= ~REGISTER_BIT(arch->syscall.arguments[i]);
    FOR_EACH_REGISTER (index, free)
        if (count < G_N_ELEMENTS(parking->spare))
            parking->spare[count++] = (int)index;
}

void parking_clear(struct parking *parking)
{
    g_array_unref(parking->threads);
}

static uint64_t slot_address(const struct parking *parking, enum slot slot)
{
    return parking->page + (uint64_t)slot * MOVE_SIZE;
}

static bool write_code(struct parking *parking, const struct instruction *site)
{
    struct remote *remote = parking->map->remote;
    const struct arch *arch = remote->arch;
    const struct syscall_abi *abi = &arch->syscall;
    const struct stepping *stepping = arch_stepping(arch);
    const int *spare = parking->spare;
    uint8_t code[SLOT_END][MOVE_SIZE], mask[MASK_SIZE];
    if (!remote_read(remote, site->address, code[SLOT_CALL], MOVE_SIZE))
        return false;
    stepping->encode_move(arch, spare[SPARE_RESULT], abi->result, code[SLOT_KEEP_RESULT]);
    stepping->encode_move(arch, spare[SPARE_FLAGS],
                          abi->error_mask ? abi->error_register : abi->result,
                          code[SLOT_KEEP_FLAGS]);
    stepping->encode_move(arch, abi->number, spare[SPARE_NUMBER], code[SLOT_NUMBER]);
    stepping->encode_move(arch, abi->arguments[0], spare[SPARE_MASK], code[SLOT_MASK]);
    stepping->encode_move(arch, abi->arguments[1], spare[SPARE_MASK_SIZE], code[SLOT_MASK_SIZE]);
    memcpy(code[SLOT_SUSPEND], code[SLOT_CALL], MOVE_SIZE);
    memset(mask, 0xff, sizeof(mask));
    arch_put_integer(arch, mask, arch->word_size, ~SIGNAL_BIT(SIGTRAP));
    return remote_write(remote, parking->page, code, sizeof(code)) &&
           remote_write(remote, slot_address(parking, SLOT_DATA), mask, sizeof(mask));
}

bool parking_open(struct parking *parking, const struct instruction *site)
{
    struct memory_map *map = parking->map;
    struct connection *connection = &map->remote->connection;
    const uint64_t arguments[SYSCALL_ARGUMENTS] = {
        0, GUEST_PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0};
    if (!map->emulator)
        return connection_fail(connection, STATUS_BAD_INPUT,
                               "the guest starts a thread, which QEMU's stub can follow only on a "
                               "unix socket: start it with -g PATH");
    return (inject_syscall(map->remote, site->address, map->remote->arch->syscall.mmap, arguments,
                           &parking->page) &&
            write_code(parking, site)) ||
           connection_fail(connection, STATUS_BROKEN_TOOLS,
                           "the guest has no room to park threads");
}

static const char *status_field(const char *status, const char *name)
{
    const char *found = strstr(status, name);
    return found ? found + strlen(name) : "";
}

/* Adds to `switches` how often the thread has gone to sleep. */
static enum thread_state thread_state(const struct parking *parking, uint32_t id,
                                      uint64_t *switches)
{
    /* QEMU blocks SIGSEGV only in sigsuspend, or with every other signal. */
    const uint64_t telling = SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGILL) |
                             SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGTTOU);
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%u/status", parking->map->emulator, id);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return THREAD_GONE;
    char state = *status_field(status, "\nState:\t");
    uint64_t blocked = g_ascii_strtoull(status_field(status, "\nSigBlk:\t"), NULL, 16);
    *switches += g_ascii_strtoull(status_field(status, "\nvoluntary_ctxt_switches:\t"), NULL, 10);
    if (state != 'S')
        return state == 'Z' ? THREAD_GONE : THREAD_RUNNING;
    return (blocked & telling) == (telling & ~SIGNAL_BIT(SIGTRAP)) ? THREAD_PARKED : THREAD_BLOCKED;
}

/* Returns the first parked thread if all are asleep, and otherwise 0. */
static uint32_t survey(struct parking *parking, uint64_t *switches)
{
    uint32_t first = 0;
    *switches = 0;
    for (unsigned i = parking->threads->len; i-- > 0;) {
        uint32_t id = g_array_index(parking->threads, struct parked_thread, i).id;
        enum thread_state state = thread_state(parking, id, switches);
        if (state == THREAD_RUNNING)
            return 0;
        if (state == THREAD_GONE)
            g_array_remove_index(parking->threads, i);
        if (state == THREAD_PARKED)
            first = id;
    }
    return first;
}

/*
 * A thread that is sent a signal enters the stub by itself. So none is woken until two surveys show
 * that all have stayed asleep, with no word from the stub.
 */
static void wake_next(struct parking *parking)
{
    struct connection *connection = &parking->map->remote->connection;
    for (gint64 pause = POLL_MICROSECONDS; !connection_poll(connection, pause);
         pause = MIN(2 * pause, MAX_POLL_MICROSECONDS)) {
        uint64_t earlier, later;
        uint32_t next = survey(parking, &earlier);
        if (next && survey(parking, &later) == next && later == earlier &&
            !connection_poll(connection, 0) &&
            tgkill(parking->map->emulator, (pid_t)next, SIGTRAP) == 0)
            return;
    }
}

/* A signal may have stopped the thread anywhere in the code. What we never changed is its own. */
static void restore(struct parking *parking, const struct parked_thread *thread)
{
    struct remote *remote = parking->map->remote;
    const struct arch *arch = remote->arch;
    const struct syscall_abi *abi = &arch->syscall;
    const uint64_t *now = remote->registers.values, *before = thread->before.values;
    struct register_file own = remote->registers;
    uint64_t pc = now[arch->pc];
    uint64_t changed = REGISTER_BIT(arch->pc) | REGISTER_BIT(abi->number) |
                       REGISTER_BIT(abi->arguments[0]) | REGISTER_BIT(abi->arguments[1]) |
                       (abi->error_mask ? REGISTER_BIT(abi->error_register) : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(parking->spare); i++)
        changed |= REGISTER_BIT(parking->spare[i]);
    FOR_EACH_REGISTER (index, changed)
        own.values[index] = before[index];
    bool returned = thread->calling && pc > slot_address(parking, SLOT_CALL);
    if (returned) {
        bool result_kept = pc > slot_address(parking, SLOT_KEEP_RESULT);
        bool flags_kept = pc > slot_address(parking, SLOT_KEEP_FLAGS);
        own.values[arch->pc] += MOVE_SIZE;
        own.values[abi->result] = now[result_kept ? parking->spare[SPARE_RESULT] : abi->result];
        if (abi->error_mask)
            own.values[abi->error_register] =
                now[flags_kept ? parking->spare[SPARE_FLAGS] : abi->error_register];
    }
    remote_write_registers(remote, own.values);
    if (returned && thread->starts_thread && !syscall_failed(arch, own.values)) {
        struct parked_thread child = {(uint32_t)own.values[abi->result], thread->before, true,
                                      false};
        g_array_append_val(parking->threads, child);
    }
}

static void park(struct parking *parking, const struct instruction *call, bool starts_thread)
{
    struct remote *remote = parking->map->remote;
    struct parked_thread thread = {remote->stop.thread.thread, remote->registers, call,
                                   starts_thread};
    struct register_file changed = remote->registers;
    changed.values[remote->arch->pc] = slot_address(parking, call ? SLOT_CALL : SLOT_NUMBER);
    changed.values[parking->spare[SPARE_NUMBER]] = arch_stepping(remote->arch)->rt_sigsuspend;
    changed.values[parking->spare[SPARE_MASK]] = slot_address(parking, SLOT_DATA);
    changed.values[parking->spare[SPARE_MASK_SIZE]] = MASK_SIZE;
    thread.before.text = NULL;
    g_array_append_val(parking->threads, thread);
    remote_write_registers(remote, changed.values);
    remote_resume(remote, 'c', 0, 0);
}

static int find_thread(const struct parking *parking, uint32_t id)
{
    for (unsigned i = 0; i < parking->threads->len; i++)
        if (g_array_index(parking->threads, struct parked_thread, i).id == id)
            return (int)i;
    return -1;
}

bool parking_switch(struct parking *parking, const struct instruction *call, bool starts_thread)
{
    struct remote *remote = parking->map->remote;
    park(parking, call, starts_thread);
    wake_next(parking);
    if (!remote_wait(remote))
        return false;
    int index = find_thread(parking, remote->stop.thread.thread);
    if (index < 0)
        return connection_fail(&remote->connection, STATUS_BAD_INPUT, UNFOLLOWED_THREAD);
    struct parked_thread thread = g_array_index(parking->threads, struct parked_thread, index);
    g_array_remove_index(parking->threads, index);
    parking->resumed = thread.id;
    restore(parking, &thread);
    return remote_alive(remote);
}

bool parking_holds(const struct parking *parking, uint32_t thread)
{
    return find_thread(parking, thread) >= 0;
}
