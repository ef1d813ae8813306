/*
 * The program behind fixtures/kernel. It has no libc, so the fixtures hold only its code and the
 * kernel's vDSO.
 *
 *   guest          works in plain calls, in the vDSO and in signal handlers, then forks and does
 *                  the same in the child
 *   guest crash    parks two threads, then faults in a handler that runs on an alternate stack
 */
#include "system-call.h"

#include <asm/signal.h>
#include <elf.h>
#include <linux/sched.h>

#define STACK_WORDS 2048
#define AS_THREAD (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static volatile long sink, parked;
static long (*vdso_clock_gettime)(long clock, long *time);
static _Alignas(16) long stacks[2][STACK_WORDS];

static DISTINCT void leaf(long rounds)
{
    while (rounds--)
        sink += rounds;
}

static DISTINCT void inner(void)
{
    leaf(2);
    sink++;
}

static DISTINCT void outer(long rounds)
{
    while (rounds--)
        inner();
}

static DISTINCT void ask_time(long rounds)
{
    long time[2];
    while (rounds--)
        vdso_clock_gettime(1, time);
}

static DISTINCT void handler(int number)
{
    outer(1000L * number);
    KEEP_FRAME();
}

static DISTINCT void crash(int number)
{
    *(volatile long *)(long)number = 0;
}

static DISTINCT void crashing_handler(int number)
{
    crash(number);
    KEEP_FRAME();
}

static DISTINCT void interrupted(int number)
{
    system_call(SYS_tkill, system_call(SYS_gettid, 0, 0, 0, 0), number, 0, 0);
}

static DISTINCT void take_signal(int number, void (*function)(int), long flags)
{
    /* The kernel's struct sigaction: the handler, the flags, and then only zeros. */
    static long action[5];
    action[0] = (long)function;
    action[1] = flags | SA_SIGINFO;
    system_call(SYS_rt_sigaction, number, (long)action, 0, 8);
    interrupted(number);
    KEEP_FRAME();
}

static long milliseconds(void)
{
    long time[2];
    vdso_clock_gettime(1, time);
    return time[0] * 1000 + time[1] / 1000000;
}

static DISTINCT void work(long duration)
{
    for (long end = milliseconds() + duration; milliseconds() < end;) {
        outer(10000);
        ask_time(1000);
        take_signal(SIGUSR1, handler, 0);
    }
}

static DISTINCT void park(void)
{
    static int never;
    for (parked++;;)
        system_call(SYS_futex, (long)&never, 0, 0, 0);
}

DISTINCT void thread(void)
{
    park();
    KEEP_FRAME();
}

/* Each entry point says that it has no caller, and ends the chain of frame records. */
#define TEXT(value) #value
#define NUMBER(value) TEXT(value)
#define FUNCTION(name, body)                                                     \
    ".globl " name "\n.type " name ",%function\n" name ": .cfi_startproc\n" body \
    "\n.cfi_endproc\n.size " name ",.-" name "\n"
#if defined(__aarch64__)
#define OUTERMOST(callee) ".cfi_undefined x30; mov x29, 0; mov x0, sp; bl " callee "; brk 0"
#define CLONE "mov x8, " NUMBER(SYS_clone) "; svc 0; cbz x0, 1f; ret; 1:"
#elif defined(__riscv)
#define OUTERMOST(callee) ".cfi_undefined ra; li s0, 0; mv a0, sp; call " callee "; ebreak"
#define CLONE "li a7, " NUMBER(SYS_clone) "; ecall; beqz a0, 1f; ret; 1:"
#else
#define OUTERMOST(callee) \
    ".cfi_undefined lr; mr 3,1; li 0,0; stdu 0,-32(1); std 0,16(1); bl " callee "; nop; trap"
#define CLONE "li 0," NUMBER(SYS_clone) "; sc; cmpdi 3,0; bnelr;"
#endif
#ifdef __powerpc64__
#define SET_TOC "bcl 20,31,1f; 1: mflr 2; addis 2,2,.TOC.-1b@ha; addi 2,2,.TOC.-1b@l;"
#else
#define SET_TOC ""
#endif
__asm__(".text\n" FUNCTION("_start", SET_TOC OUTERMOST("start"))
            FUNCTION("start_thread", CLONE OUTERMOST("thread")));
void start_thread(long flags, long *top);

static DISTINCT void crash_with_threads(void)
{
    for (int i = 0; i < 2; i++) {
        start_thread(AS_THREAD, stacks[i] + STACK_WORDS - 8);
        while (parked == i)
            system_call(SYS_sched_yield, 0, 0, 0, 0);
    }
    system_call(SYS_nanosleep, (long)(long[]){0, 100000000}, 0, 0, 0);
    /* The kernel's signal frame can be larger than the threads' stacks. */
    long size = 8L * sizeof(stacks[0]), base = system_call(SYS_brk, 0, 0, 0, 0);
    system_call(SYS_brk, base + size, 0, 0, 0);
    system_call(SYS_sigaltstack, (long)(long[]){base, 0, size}, 0, 0, 0);
    take_signal(SIGUSR2, crashing_handler, SA_ONSTACK);
    KEEP_FRAME();
}

static int ends_with(const char *text, const char *end)
{
    for (; *text; text++)
        for (int i = 0; text[i] == end[i]; i++)
            if (!end[i])
                return 1;
    return 0;
}

static void find_clock(const char *vdso)
{
    const Elf64_Ehdr *header = (const void *)vdso;
    const Elf64_Shdr *sections = (const void *)(vdso + header->e_shoff), *table = sections;
    while (table->sh_type != SHT_DYNSYM)
        table++;
    const Elf64_Sym *symbol = (const void *)(vdso + table->sh_offset);
    while (!ends_with(vdso + sections[table->sh_link].sh_offset + symbol->st_name, "clock_gettime"))
        symbol++;
    const Elf64_Phdr *first = (const void *)(vdso + header->e_phoff);
    vdso_clock_gettime = (void *)(vdso + (symbol->st_value - first->p_vaddr));
}

DISTINCT int main(int count)
{
    if (count > 1)
        crash_with_threads();
    work(300);
    if (system_call(SYS_clone, SIGCHLD, 0, 0, 0))
        system_call(SYS_wait4, -1, 0, 0, 0);
    else
        work(150);
    return 0;
}

DISTINCT void start(long *stack)
{
    long *vector = stack + stack[0] + 2;
    while (*vector++)
        continue;
    while (vector[0] != AT_SYSINFO_EHDR)
        vector += 2;
    find_clock((const char *)vector[1]);
    system_call(SYS_exit, main((int)stack[0]), 0, 0, 0);
}
