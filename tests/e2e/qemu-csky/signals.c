/* Checks signal delivery against the kernel's own header for the registers. A failed check aborts.
 */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <asm/ptrace.h>

typedef void Handler(int, siginfo_t *, void *);

extern char faulting_store[], faulting_divide[];
static char alternate_stack[65536];
static int *page;
static int pipe_ends[2];
static volatile int handled;

static void handle(int signal, Handler *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaction(signal, &action, NULL);
}

static struct pt_regs *registers_of(void *context)
{
    return (struct pt_regs *)&((ucontext_t *)context)->uc_mcontext;
}

static void on_store(int signal, siginfo_t *info, void *context)
{
    struct pt_regs *registers = registers_of(context);
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();

    assert(signal == SIGSEGV && info->si_code == SEGV_ACCERR && info->si_addr == page);
    assert(frame % 8 == 0 && frame - (uintptr_t)alternate_stack < sizeof alternate_stack);
    assert((uintptr_t)info == frame + 12 && context == info + 1);
    assert((uintptr_t)__builtin_return_address(0) - getauxval(AT_SYSINFO_EHDR) < 4096);
    assert(registers->pc == (uintptr_t)faulting_store && (registers->sr & 1));
    assert(registers->exregs[4] == 20 && registers->rhi == 20);

    registers->exregs[4] = 42;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

/* The store runs again, with the register that the handler changed and with C as it was. */
static void resume_after_fault(void)
{
    stack_t stack = {.ss_sp = alternate_stack, .ss_size = sizeof alternate_stack};
    int carry;

    page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&stack, NULL);
    handle(SIGSEGV, on_store, SA_ONSTACK | SA_RESETHAND);
    __asm__ volatile("movi r20, 20\n mthi r20\n cmpnei r20, 0\n"
                     "faulting_store: st.w r20, (%1, 0)\n mvc %0"
                     : "=r"(carry)
                     : "r"(page)
                     : "r20", "hi", "c", "memory");
    assert(*page == 42 && carry);
}

static void on_divide(int signal, siginfo_t *info, void *context)
{
    assert(signal == SIGFPE && info->si_code == FPE_INTDIV && info->si_addr == faulting_divide);
    registers_of(context)->pc += 4;
    handled++;
}

static void skip_division_by_zero(void)
{
    handle(SIGFPE, on_divide, 0);
    __asm__ volatile("faulting_divide: divu r20, r20, %0" : : "r"(0) : "r20", "memory");
    assert(handled == 1);
}

static void on_alarm(int signal, siginfo_t *info, void *context)
{
    const uint16_t *code = (uint16_t *)registers_of(context)->pc;

    /* A call that is to be restarted has its pc put back on the trap. */
    if (signal == info->si_signo && code[0] == 0xc000 && code[1] == 0x2020)
        assert(write(pipe_ends[1], "x", 1) == 1);
}

static void interrupt_system_calls(void)
{
    struct itimerval often = {{0, 20000}, {0, 20000}}, never = {0};
    char byte;

    assert(pipe(pipe_ends) == 0);
    handle(SIGALRM, on_alarm, SA_RESTART);
    setitimer(ITIMER_REAL, &often, NULL);
    assert(read(pipe_ends[0], &byte, 1) == 1 && byte == 'x');
    assert(pause() == -1 && errno == EINTR);
    setitimer(ITIMER_REAL, &never, NULL);
}

int main(void)
{
    resume_after_fault();
    skip_division_by_zero();
    interrupt_system_calls();
    puts("handled");
    return 0;
}
