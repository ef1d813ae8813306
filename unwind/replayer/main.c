/*
 * A replayer: it has an in-process unwinder walk snapshots, as if each had been interrupted by a
 * signal in this very process.
 *
 * Starting QEMU costs as much as hundreds of walks, so one process serves many recordings and
 * outlives the library's crashes. The library can't be asked to forget: it may have crashed with a
 * lock held, and some caches have no flush. So the program's data, heap and thread-local storage
 * are copied once, and copied back whenever it is to start cold. What must last lies elsewhere.
 */
#include "unwind/replayer/replayer.h"

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_STATES 256
#define LIBRARY_FILES 8
#define LIBRARY_STACK (64 << 10)
/* With 32 bits, the recorded program's memory lies where the library's mappings would. */
#define LIBRARY_MAPPINGS (sizeof(void *) == 8 ? (size_t)UINT32_MAX * 16 + 16 : 0)

/* Lies at REPLAYER_PRIVATE. */
struct lasting {
    sigjmp_buf crashed, unreadable;
    volatile bool walking, reading;
    size_t mapped;
    uint64_t states[MAX_STATES]; /* that LOOP_SIGNAL has found since the last frame */
    volatile size_t state_count;
    /* How the process was before the first walk. */
    int first_file;
    char *first_mapping, *data_start, *heap_end;
    _Alignas(16) char stack[2 << 20];
    char data[8 << 20];
};

static struct lasting *const lasting = (struct lasting *)REPLAYER_PRIVATE;

static uint8_t exchange(uint8_t message)
{
    if (write(REPLAYER_SOCKET, &message, 1) != 1 || read(REPLAYER_SOCKET, &message, 1) != 1)
        _exit(0);
    return message;
}

void refuse(const char *reason)
{
    snprintf(MAILBOX->text, sizeof(MAILBOX->text), "%s", reason);
    exchange(MESSAGE_REFUSED);
    _exit(1);
}

/* A caller that wants only the pcs would not read the registers, so a fault there is no crash. */
static void read_frame(register_reader *read, void *frame, struct mailbox_frame *out)
{
    const struct mailbox_target *target = &MAILBOX->target;
    volatile uint64_t valid = 0,
                      left = le64toh(target->callee_saved) | UINT64_C(1) << MAILBOX_MARK |
                             UINT64_C(1) << number(target->pc) | UINT64_C(1) << number(target->sp) |
                             UINT64_C(1) << number(target->link);
    sigsetjmp(lasting->unreadable, false);
    lasting->reading = true;
    for (unsigned index = 0; left; index++) {
        uintptr_t value;
        while (!(left >> index & 1))
            index++;
        left &= left - 1;
        if (read(frame, index, &value)) {
            out->registers[index] = htole64(value);
            valid |= UINT64_C(1) << index;
        }
    }
    lasting->reading = false;
    out->valid = htole64(valid);
}

bool report_frame(register_reader *read, void *frame)
{
    size_t count = number(MAILBOX->frame_count);
    lasting->state_count = 0;
    read_frame(read, frame, &MAILBOX->frames[count]);
    MAILBOX->frame_count = htole64(++count);
    return count < MAILBOX_FRAMES || exchange(MESSAGE_FULL) == MESSAGE_MORE;
}

static uintptr_t *context_register(void *context, uint64_t index)
{
    return (void *)((char *)context + number(MAILBOX->target.registers[number(index)].offset));
}

/* Gives a failed check of a signature the effect that it has with the right keys. */
static bool accept_signature(void *context)
{
    const struct mailbox_target *target = &MAILBOX->target;
    uintptr_t *pc = context_register(context, target->pc);
    if (!(number(MAILBOX->flags) & WALK_ANY_SIGNATURE) || !target->signature_mask)
        return false;
    uint32_t instruction = *(const uint32_t *)*pc;
    if (instruction != number(target->signature_checks[0]) &&
        instruction != number(target->signature_checks[1]))
        return false;
    *context_register(context, target->checked_register) &= ~number(target->signature_mask);
    *pc += sizeof(instruction);
    return true;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)info;
    if (!lasting->walking)
        refuse("it crashed outside a walk");
    if (signal != SIGILL || !accept_signature(context))
        siglongjmp(lasting->reading ? lasting->unreadable : lasting->crashed, 1);
}

static uint64_t digest(uint64_t sum, const void *start, const void *end)
{
    for (const uintptr_t *word = start; word < (const uintptr_t *)end; word++)
        sum = (sum ^ sum >> 29 ^ *word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum;
}

/*
 * Finds most hangs long before the time limit, and with no guess: if the library comes back to the
 * same registers, stack and data, it will do so for ever. It must have been seen elsewhere between
 * the two, or it may not have run at all.
 */
static void look_for_loop(int signal, siginfo_t *info, void *context)
{
    const struct mailbox_target *target = &MAILBOX->target;
    size_t count = lasting->state_count;
    (void)signal, (void)info;
    if (!lasting->walking || count == MAX_STATES)
        return;
    uint64_t state = digest(0, lasting->data_start, lasting->heap_end);
    state = digest(state, (void *)*context_register(context, target->sp), lasting->data);
    for (size_t i = 0; i < number(target->register_count); i++) {
        const uintptr_t *saved = context_register(context, htole64(i));
        if (target->registers[i].offset != MAILBOX_NONE)
            state = digest(state, saved, saved + 1);
    }
    if (count && lasting->states[count - 1] == state)
        return;
    for (size_t i = 0; i < count; i++) {
        if (lasting->states[i] == state) {
            *(MAILBOX->trace_room ? &MAILBOX->trace_end : &MAILBOX->end) = htole64(END_LOOP);
            siglongjmp(lasting->crashed, 1);
        }
    }
    lasting->states[lasting->state_count++] = state;
}

/* No signal comes that a library need hold off, and a blocked fault would end the process. */
int __wrap_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    (void)how, (void)set, (void)old;
    return 0;
}

static void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

static char *find_own_data(void)
{
    struct dl_phdr_info own = modules_replayer();
    while (own.dlpi_phdr->p_type != PT_LOAD || !(own.dlpi_phdr->p_flags & PF_W))
        own.dlpi_phdr++;
    return (char *)own.dlpi_phdr->p_vaddr;
}

static void remember_process(void)
{
    close(lasting->first_file = dup(STDIN_FILENO));
    lasting->first_mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    lasting->data_start = find_own_data();
    lasting->heap_end = (char *)syscall(SYS_brk, 0);
    size_t size = lasting->heap_end - lasting->data_start;
    if (size > sizeof(lasting->data))
        refuse("the library has too much data");
    memcpy(lasting->data, lasting->data_start, size);
}

/* The stack is cleared too, or a variable that the library never sets would depend on the past. */
__attribute__((noinline)) static void restore_process(void)
{
    char stack[LIBRARY_STACK];
    explicit_bzero(stack, sizeof(stack));
    for (int i = 0; i < LIBRARY_FILES; i++)
        close(lasting->first_file + i);
    munmap(lasting->first_mapping, LIBRARY_MAPPINGS);
    syscall(SYS_brk, lasting->heap_end);
    memcpy(lasting->data_start, lasting->data, lasting->heap_end - lasting->data_start);
}

static void walk(void)
{
    unsigned flags = number(MAILBOX->flags);
    if (flags & WALK_COLD)
        restore_process();
    if (flags & WALK_NEW_MODULES) {
        modules_unmap();
        lasting->mapped = 0;
    }
    modules_map(lasting->mapped);
    lasting->mapped = number(MAILBOX->mapping_count);
    lasting->state_count = 0;
    if (!sigsetjmp(lasting->crashed, false)) {
        lasting->walking = true;
        if (flags & WALK_COLD)
            library_meet_modules();
        library_walk();
    } else {
        unblock_signals();
    }
    lasting->walking = lasting->reading = false;
}

static void serve(int signal)
{
    (void)signal;
    library_start();
    /* A library may complain of every snapshot. */
    if (!getenv("UNW_DEBUG_LEVEL"))
        dup2(STDIN_FILENO, STDERR_FILENO);
    remember_process();
    while (exchange(MESSAGE_DONE) == MESSAGE_WALK)
        walk();
    _exit(1);
}

/* The stack that the process starts on may be where the recorded one was, so it is left. */
int main(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    if (mmap(MAILBOX, sizeof(*MAILBOX), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             REPLAYER_MEMORY, 0) == MAP_FAILED ||
        mmap(lasting, sizeof(*lasting), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
        fputs("stepwind starts this program itself\n", stderr);
        return 2;
    }
    struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    for (size_t i = 0; i < sizeof(faults) / sizeof(*faults); i++)
        sigaction(faults[i], &fault, NULL);
    /* A handler returns through the vDSO, which with 32 bits has to make room. */
    struct sigaction look = {.sa_sigaction = look_for_loop, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(LOOP_SIGNAL, sizeof(void *) == 8 ? &look : &(struct sigaction){.sa_handler = SIG_IGN},
              NULL);
    sigaltstack(&(stack_t){.ss_sp = lasting->stack, .ss_size = sizeof(lasting->stack)}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = serve, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    return 1;
}
