#include "harness/capture/gdb/stepper.h"

#include "harness/capture/gdb/single_step.h"

#include <inttypes.h>
#include <sched.h>

/* A thread that spins until another acts must not keep its turn for ever. */
#define TURN_LENGTH 256

void stepper_init(struct stepper *stepper, struct memory_map *map)
{
    *stepper = (struct stepper){.map = map};
    waiting_init(&stepper->waiting, map);
    stopped_threads_init(&stepper->stopped, map->remote);
    handlers_init(&stepper->handlers, map);
}

void stepper_clear(struct stepper *stepper)
{
    waiting_clear(&stepper->waiting);
    stopped_threads_clear(&stepper->stopped);
    sequence_reset(&stepper->sequence);
}

bool stepper_has_thread(const struct stepper *stepper, uint32_t thread)
{
    const struct remote *remote = stepper->map->remote;
    return remote->is_qemu ? waiting_holds(&stepper->waiting, thread)
                           : g_hash_table_contains(remote->threads, GUINT_TO_POINTER(thread));
}

/* QEMU reports no exec, but its socket closes. */
static void call_under_qemu(struct stepper *stepper, const struct instruction *call, int number)
{
    struct remote *remote = stepper->map->remote;
    const struct syscall_abi *abi = &remote->arch->syscall;
    uint64_t end = instruction_end(call), flags = remote->registers.values[abi->arguments[0]];
    bool starts_thread = number == abi->clone && flags & CLONE_THREAD;
    bool forks =
        (number == abi->clone && !starts_thread) || number == abi->fork || number == abi->vfork;
    bool execs = number == abi->execve || number == abi->execveat;
    bool alone = !starts_thread && !stepper->waiting.threads->len;
    if (starts_thread && !stepper->waiting.page)
        waiting_open(&stepper->waiting, call);
    if (alone || forks || execs)
        run_guest(remote, (struct run){&end, 1, .syscalls = alone && !execs});
    else
        waiting_switch(&stepper->waiting, call, starts_thread);
    stepper->replaced = execs && remote->connection.closed;
}

static void make_syscall(struct stepper *stepper, const struct instruction *call, int number)
{
    struct remote *remote = stepper->map->remote;
    if (number == remote->arch->syscall.rt_sigaction)
        handlers_note_call(&stepper->handlers, remote);
    if (remote->is_qemu)
        call_under_qemu(stepper, call, number);
    else
        stopped_threads_switch(&stepper->stopped, instruction_end(call));
    memory_map_forget(stepper->map);
    stepper->turn = 0;
}

/* Returns true if the guest may have ended by itself meanwhile. */
static bool run_instruction(struct stepper *stepper, const struct instruction *next)
{
    struct remote *remote = stepper->map->remote;
    const struct syscall_abi *abi = &remote->arch->syscall;
    int number = (int)remote->registers.values[abi->number];
    if (next && sequence_advance(&stepper->sequence, stepper->map, next))
        return false;
    bool calls = next && next->class == INSTRUCTION_SYSCALL;
    if (!calls)
        single_step(remote, next);
    else if (number == abi->rt_sigreturn)
        return_from_handler(stepper->map, next);
    else
        make_syscall(stepper, next, number);
    return calls && number != abi->rt_sigreturn;
}

static void end_turn(struct stepper *stepper)
{
    struct remote *remote = stepper->map->remote;
    stepper->turn = 0;
    sequence_reset(&stepper->sequence);
    if (!remote->is_qemu)
        stopped_threads_switch(&stepper->stopped, remote_pc(remote));
    else if (stepper->waiting.threads->len)
        waiting_switch(&stepper->waiting, NULL, false);
}

void stepper_advance(struct stepper *stepper, const struct instruction *next)
{
    struct remote *remote = stepper->map->remote;
    uint64_t pc = remote_pc(remote);
    bool may_exit = false;
    if (stepper->signal) {
        sequence_reset(&stepper->sequence);
        deliver_signal(&stepper->handlers, remote, stepper->signal);
    } else {
        may_exit = run_instruction(stepper, next);
    }
    /* Under QEMU, other threads are still running, and any of them may end the process. */
    if (remote->stop.kind == STOP_EXITED && !may_exit && !remote->is_qemu)
        connection_fail(&remote->connection, STATUS_BROKEN_TOOLS,
                        "the guest got past the step at %#" PRIx64 ", and ran to its end unseen",
                        pc);
    if (remote_alive(remote) && !remote_signal(remote) && ++stepper->turn > TURN_LENGTH &&
        !stepper->sequence.at_load)
        end_turn(stepper);
    stepper->replaced |= remote->stop.kind == STOP_EXECED;
    stepper->signal = remote_signal(remote);
}
