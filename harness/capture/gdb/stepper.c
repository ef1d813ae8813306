#include "harness/capture/gdb/stepper.h"

#include "harness/capture/gdb/guest_syscall.h"

#include <sched.h>

/* A thread that spins until another acts must not keep its turn for ever. */
#define TURN_LENGTH 256
#define SIGACTION_SIZE 64
#define SIGNAL_SET_SIZE 8
#define SIGINFO_CODE_OFFSET 8

static bool read_memory(void *remote, uint64_t address, void *buffer, size_t size)
{
    return remote_read(remote, address, buffer, size);
}

static struct guest memory_of(struct remote *remote)
{
    return (struct guest){.arch = remote->arch, .source = remote, .read_memory = read_memory};
}

/* Asks for the handlers that were set before the window. Each is its sigaction's first word. */
static void learn_handlers(struct stepper *stepper)
{
    struct remote *remote = stepper->map->remote;
    const struct arch *arch = remote->arch;
    struct guest guest = memory_of(remote);
    uint64_t site = find_syscall_site(stepper->map), result;
    uint64_t answer = remote->registers.values[arch->sp] - arch->red_zone - SIGACTION_SIZE;
    uint8_t overwritten[SIGACTION_SIZE];
    if (!site || !remote_read(remote, answer, overwritten, sizeof(overwritten)))
        return;
    for (uint64_t number = 1; number <= SIGNAL_COUNT; number++)
        if (run_guest_syscall(remote, site, arch->syscall.rt_sigaction,
                              (uint64_t[SYSCALL_ARGUMENTS]){number, 0, answer, SIGNAL_SET_SIZE},
                              &result))
            guest_word(&guest, answer, &stepper->handlers[number]);
    if (remote_alive(remote))
        remote_write(remote, answer, overwritten, sizeof(overwritten));
}

void stepper_init(struct stepper *stepper, struct memory_map *map)
{
    *stepper = (struct stepper){.map = map};
    waiting_init(&stepper->waiting, map);
    if (map->remote->is_qemu)
        learn_handlers(stepper);
}

void stepper_clear(struct stepper *stepper)
{
    waiting_clear(&stepper->waiting);
    g_free(stepper->sequence.before);
}

/* Any stub but QEMU's holds all threads still at a stop, so they can all be stepped together. */
static void step(struct stepper *stepper, int signal)
{
    struct remote *remote = stepper->map->remote;
    remote_resume(remote, 's', signal, remote->is_qemu || stepper->sequence.length ? 0 : 's');
    while (remote_wait(remote) && remote->stop.kind == STOP_FORKED) {
        remote_follow_child(remote);
        remote_resume(remote, 's', 0, 0);
    }
}

/* QEMU's step would take in the handler's first instruction. If none runs, the pc stays. */
static void deliver_signal(struct stepper *stepper)
{
    struct remote *remote = stepper->map->remote;
    const struct arch *arch = remote->arch;
    struct guest guest = memory_of(remote);
    uint64_t handler = stepper->handlers[signal_from_gdb(stepper->signal)];
    uint64_t stops[] = {remote_pc(remote), handler, handler};
    if (!remote->is_qemu)
        return step(stepper, stepper->signal);
    if (arch->uses_descriptors)
        guest_word(&guest, handler, &stops[2]);
    remote_run_to(remote, stops, G_N_ELEMENTS(stops), stepper->signal, 0);
}

/* A SIGTRAP that was sent has a code of zero or less, unlike that of a step or a breakpoint. */
static bool trap_was_sent(struct remote *remote)
{
    const char *reply =
        connection_ask(&remote->connection, "qXfer:siginfo:read::%x,4", SIGINFO_CODE_OFFSET);
    g_autoptr(GString) code = g_string_new(NULL);
    return (reply[0] == 'l' || reply[0] == 'm') &&
           packet_unescape(reply + 1, remote->connection.reply->len - 1, code) && code->len == 4 &&
           (int32_t)arch_integer(remote->arch, (uint8_t *)code->str, 4) <= 0;
}

static void note_handler(struct stepper *stepper, uint64_t number, uint64_t action)
{
    struct guest guest = memory_of(stepper->map->remote);
    if (action && number >= 1 && number <= SIGNAL_COUNT)
        guest_word(&guest, action, &stepper->handlers[number]);
}

/* QEMU's step would take in the instruction after the call, on most targets. */
static void call_in_place(struct stepper *stepper, const struct instruction *call, bool sigreturn)
{
    struct remote *remote = stepper->map->remote;
    const struct arch *arch = remote->arch;
    struct guest guest = memory_of(remote);
    uint64_t stops[] = {instruction_end(call), instruction_end(call)};
    if (sigreturn)
        guest_word(&guest, remote->registers.values[arch->sp] + arch->signal_frame.pc, &stops[1]);
    remote_run_to(remote, stops, G_N_ELEMENTS(stops), 0, 0);
}

static void make_syscall(struct stepper *stepper, const struct instruction *call)
{
    struct remote *remote = stepper->map->remote;
    const struct syscall_abi *abi = &remote->arch->syscall;
    const uint64_t *registers = remote->registers.values;
    int number = (int)registers[abi->number];
    uint64_t first = registers[abi->arguments[0]];
    bool starts_thread = number == abi->clone && first & CLONE_THREAD;
    bool forks =
        (number == abi->clone && !starts_thread) || number == abi->fork || number == abi->vfork;
    uint32_t thread = remote->stop.thread.thread;
    bool execs = number == abi->execve || number == abi->execveat;
    if (number == abi->rt_sigaction)
        note_handler(stepper, first, registers[abi->arguments[1]]);
    if (remote->is_qemu && starts_thread && !stepper->waiting.page)
        waiting_open(&stepper->waiting, call);

    bool alone = !starts_thread && !stepper->waiting.threads->len;
    if (!remote->is_qemu)
        step(stepper, 0);
    else if (alone || forks || execs || number == abi->rt_sigreturn)
        call_in_place(stepper, call, number == abi->rt_sigreturn);
    else
        waiting_switch(&stepper->waiting, call, starts_thread);
    memory_map_forget(stepper->map);
    stepper->replaced = execs && (remote->connection.closed ||
                                  (remote->stop.thread.thread == thread && !remote_signal(remote) &&
                                   remote_pc(remote) != instruction_end(call)));
    if (remote_alive(remote) && remote->stop.kind == STOP_SIGNAL &&
        remote->stop.number == GDB_SIGTRAP && alone && !execs && trap_was_sent(remote))
        stepper->signal = GDB_SIGTRAP;
}

/*
 * Any stop clears the reservation. The sequence has been stepped up to its store, and has changed
 * only registers, so it is run again in one go. It leaves early only if memory has changed since.
 */
static void rerun_sequence(struct stepper *stepper)
{
    const struct sequence *sequence = &stepper->sequence;
    uint64_t exits[2 * MAX_SEQUENCE_LENGTH];
    size_t count = 0;
    for (size_t i = 0; i < 2 * sequence->length; i++) {
        const struct instruction *one = &sequence->path[i / 2];
        uint64_t successor = i % 2 && one->direct ? one->target : instruction_end(one);
        bool inside = false;
        for (size_t other = 0; other < sequence->length; other++)
            inside |= sequence->path[other].address == successor;
        if (!inside)
            exits[count++] = successor;
    }
    remote_restore_registers(stepper->map->remote, sequence->before);
    remote_run_to(stepper->map->remote, exits, count, 0, 0);
}

/* Says whether this instruction closes a sequence that can be run again. */
static bool extend_sequence(struct stepper *stepper, const struct instruction *next)
{
    struct sequence *sequence = &stepper->sequence;
    bool harmless =
        next->class == INSTRUCTION_BRANCH ||
        (next->class == INSTRUCTION_PLAIN && !(next->transfer.store && next->transfer.count));
    if (next->load_exclusive) {
        g_free(sequence->before);
        sequence->before = g_strdup(stepper->map->remote->registers.text);
        sequence->length = 0;
    } else if (!sequence->length || sequence->length == MAX_SEQUENCE_LENGTH ||
               (!harmless && !next->store_exclusive)) {
        sequence->length = 0;
        return false;
    }
    sequence->path[sequence->length++] = *next;
    return next->store_exclusive;
}

static void run_instruction(struct stepper *stepper, const struct instruction *next)
{
    struct remote *remote = stepper->map->remote;
    if (extend_sequence(stepper, next)) {
        rerun_sequence(stepper);
        stepper->sequence.length = 0;
    } else if (next->class == INSTRUCTION_SYSCALL) {
        make_syscall(stepper, next);
        stepper->turn = 0;
    } else {
        uint32_t thread = remote->stop.thread.thread;
        step(stepper, 0);
        bool stuck = remote->stop.thread.thread == thread && remote_pc(remote) == next->address;
        if (stuck && (next->class == INSTRUCTION_TRAP || next->class == INSTRUCTION_PLAIN ||
                      next->class == INSTRUCTION_UNKNOWN))
            stepper->signal = remote->stop.number;
    }
}

void stepper_advance(struct stepper *stepper, const struct instruction *next)
{
    struct remote *remote = stepper->map->remote;
    if (stepper->signal) {
        stepper->sequence.length = 0;
        deliver_signal(stepper);
        stepper->signal = 0;
    } else if (next) {
        run_instruction(stepper, next);
    } else {
        step(stepper, 0);
    }
    if (remote_alive(remote) && !stepper->signal && !remote_signal(remote) &&
        ++stepper->turn > TURN_LENGTH && stepper->waiting.threads->len &&
        !stepper->sequence.length) {
        waiting_switch(&stepper->waiting, NULL, false);
        stepper->turn = 0;
    }
    if (!stepper->signal)
        stepper->signal = remote_signal(remote);
}
