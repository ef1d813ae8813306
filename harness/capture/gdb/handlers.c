#include "harness/capture/gdb/handlers.h"

#include "arch/trampoline.h"
#include "harness/capture/gdb/guest_syscall.h"
#include "harness/capture/gdb/run.h"

#include <signal.h>

#define SIGACTION_SIZE 64
#define SIGNAL_SET_SIZE 8

/* The signals that don't have their default action, or all if the stub can't say. */
static uint64_t read_handled(struct remote *remote)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/status", remote->stop.thread.thread);
    g_autoptr(GString) status = remote->is_qemu ? NULL : remote_file(remote, path);
    return status
               ? status_signals(status->str, "\nSigCgt:") | status_signals(status->str, "\nSigIgn:")
               : UINT64_MAX;
}

static bool steps_into_handlers(const struct remote *remote)
{
    return remote->can_step && !remote->is_qemu;
}

/* A handler is its sigaction's first word. */
void handlers_init(struct handlers *handlers, struct memory_map *map)
{
    struct remote *remote = map->remote;
    const struct arch *arch = remote->arch;
    uint64_t wanted =
        read_handled(remote) & (steps_into_handlers(remote) ? SIGNAL_BIT(SIGTRAP) : UINT64_MAX);
    uint64_t site = wanted ? find_syscall_site(map) : 0, result;
    uint64_t answer = remote->registers.values[arch->sp] - arch->red_zone - SIGACTION_SIZE;
    uint8_t overwritten[SIGACTION_SIZE];
    *handlers = (struct handlers){0};
    if (!site || !remote_read(remote, answer, overwritten, sizeof(overwritten)))
        return;
    for (uint64_t number = 1; number <= SIGNAL_COUNT; number++)
        if (wanted & SIGNAL_BIT(number) &&
            run_guest_syscall(remote, site, arch->syscall.rt_sigaction,
                              (uint64_t[SYSCALL_ARGUMENTS]){number, 0, answer, SIGNAL_SET_SIZE},
                              &result))
            remote_word(remote, answer, &handlers->addresses[number]);
    if (remote_alive(remote))
        remote_write(remote, answer, overwritten, sizeof(overwritten));
}

void handlers_note_call(struct handlers *handlers, struct remote *remote)
{
    const int *arguments = remote->arch->syscall.arguments;
    uint64_t number = remote->registers.values[arguments[0]];
    uint64_t action = remote->registers.values[arguments[1]];
    if (action && number >= 1 && number <= SIGNAL_COUNT)
        remote_word(remote, action, &handlers->addresses[number]);
}

/* Linux resets SIGTRAP's action whenever a step or a breakpoint finds it blocked or ignored. */
static bool trap_handler_survives(const struct handlers *handlers, struct remote *remote)
{
    return !handlers->addresses[SIGTRAP] || read_handled(remote) & SIGNAL_BIT(SIGTRAP) ||
           connection_fail(&remote->connection, STATUS_BAD_INPUT,
                           "stepping would kill the guest: it handles or ignores SIGTRAP, and "
                           "Linux drops that when a step finds SIGTRAP blocked or ignored");
}

/*
 * QEMU's step would take in the handler's first instruction. If no handler runs, the pc stays, or
 * goes back to a system call that is to be made again.
 */
void deliver_signal(const struct handlers *handlers, struct remote *remote, int signal)
{
    const struct arch *arch = remote->arch;
    uint64_t pc = remote_pc(remote), handler = handlers->addresses[signal_from_gdb(signal)];
    uint64_t stops[] = {pc, remote->is_qemu ? pc : pc - MOVE_SIZE, handler, handler};
    bool steps = steps_into_handlers(remote);
    if (signal == GDB_SIGTRAP && !trap_handler_survives(handlers, remote))
        return;
    if (arch->uses_descriptors && !steps)
        remote_word(remote, handler, &stops[3]);
    run_guest(remote,
              (struct run){stops, steps ? 2 : G_N_ELEMENTS(stops), signal, .single_step = steps});
}

/* Linux's trampoline on ppc64 pops the handler's linkage area before it loads the call's number. */
static uint64_t handlers_first_sp(struct memory_map *map, const struct instruction *call)
{
    const struct arch *arch = map->remote->arch;
    uint64_t sp = map->remote->registers.values[arch->sp];
    uint8_t code[MAX_TRAMPOLINE_SIZE];
    size_t size = 2 * MOVE_SIZE + call->size;
    struct instruction first;
    bool pops = remote_read(map->remote, instruction_end(call) - size, code, size) &&
                trampoline_size(arch, code, size) == size &&
                arch_decode(arch, 0, code, size, &first) && first.sum.destination == arch->sp;
    return pops ? sp - first.sum.addend : sp;
}

/* A step alone won't do: on ppc64 Linux it takes in the instruction that was interrupted. */
void return_from_handler(struct memory_map *map, const struct instruction *call)
{
    struct remote *remote = map->remote;
    uint64_t stops[] = {instruction_end(call), instruction_end(call)};
    remote_word(remote, handlers_first_sp(map, call) + remote->arch->signal_frame.pc, &stops[1]);
    run_guest(remote, (struct run){stops, G_N_ELEMENTS(stops), .syscalls = true,
                                   .single_step = steps_into_handlers(remote)});
    if (remote->stop.kind == STOP_EXITED)
        connection_fail(&remote->connection, STATUS_BAD_INPUT,
                        "the guest can't be followed out of a signal handler, since its signal "
                        "frame isn't laid out as Linux's. On ppc64, QEMU 7.2's is not");
}
