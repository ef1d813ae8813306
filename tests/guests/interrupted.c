/*
 * A program that takes its own callchain from a real signal, to hold replays against.
 *
 * With no argument it only runs workload(). With one, it reads addresses from standard input. For
 * each, a child puts an illegal instruction there and runs workload(). The handler puts the code
 * back and prints what the library finds: the address, "step" or "trace", and the pcs.
 *
 * -DLIBUNWIND selects libunwind's API in place of _Unwind_Backtrace.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "assembly.h"

#define MAX_FRAMES 16
#ifdef __powerpc64__
#define RED_ZONE 288
#else
#define RED_ZONE 0
#endif
/* Zeros are illegal everywhere, and where this is 2 an instruction may be as short. */
#if defined(__riscv) || defined(__csky__)
#define ILLEGAL_SIZE 2
#else
#define ILLEGAL_SIZE 4
#endif

static char *patched, original[ILLEGAL_SIZE];

static int compare(const void *left, const void *right)
{
    volatile char frame[*(const int *)left + 1];
    frame[0] = 0;
    return *(const int *)left - *(const int *)right + getpid() * frame[0];
}

__attribute__((noipa)) int workload(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof(*numbers), compare);
    return numbers[0] - 1;
}

#ifdef LIBUNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>

static void print_chain(ucontext_t *context)
{
    static unw_cursor_t cursor;
    void *pcs[MAX_FRAMES];
    unw_word_t pc;
    int count = 0;
    unw_init_local2(&cursor, (void *)context, UNW_INIT_SIGNAL_FRAME);
    do {
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        dprintf(1, " %lx", (long)pc);
    } while (++count < MAX_FRAMES && unw_step(&cursor) > 0);

    dprintf(1, "\n%lx trace", (long)patched);
    count = unw_backtrace2(pcs, count + 4 < MAX_FRAMES ? count + 4 : MAX_FRAMES, (void *)context,
                           UNW_INIT_SIGNAL_FRAME);
    for (int i = 0; i < count; i++)
        dprintf(1, " %lx", (long)pcs[i] + (i && (long)pcs[i] % 2));
}
#else
#include <unwind.h>

/* The first three are this file's two and the trampoline. */
static int count = -3;
SHARED_WITH_ASSEMBLY void print_chain(ucontext_t *context);

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *context, void *unused)
{
    (void)unused;
    if (count++ >= 0 && _Unwind_GetIP(context))
        dprintf(1, " %lx", (long)_Unwind_GetIP(context));
    return count < MAX_FRAMES ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

__attribute__((noipa)) void print_chain(ucontext_t *context)
{
    (void)context;
    _Unwind_Backtrace(print_frame, NULL);
    _exit(0);
}

/*
 * libgcc on csky, and LLVM on ppc64, can't step over any trampoline. There the handler goes through
 * a frame whose CFI says that its caller's registers are in the signal's ucontext_t.
 */
#if defined(__csky__) || (defined(__powerpc64__) && defined(LLVM))
#ifdef __csky__
#define RULES                                                                                \
    ".cfi_return_column 36\n .cfi_offset 36, 28\n .cfi_offset 15, 24\n .cfi_offset 14, 36\n" \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13\n .cfi_offset \\n, 44 + 4 * \\n\n .endr\n"
#else
#define RULES                                                             \
    ".cfi_return_column 67\n .cfi_offset 67, 488\n .cfi_offset 65, 520\n" \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,28,29,30,31\n .cfi_offset \\n, 232 + 8 * \\n\n .endr\n"
#endif
SHARED_WITH_ASSEMBLY void print_from_context(ucontext_t *context);
__asm__(BEGIN(print_from_context)
            GROW MOVE(SAVED, ARGUMENT) ".cfi_signal_frame\n .cfi_def_cfa " TEXT(
                SAVED_COLUMN) ", 0\n" RULES CALL(print_chain) END(print_from_context));
#define print_chain(context) (count++, print_from_context(context))
#endif

/*
 * The libraries then know the trampoline by its code. On loongarch64 QEMU's CFI for it is wrong,
 * and on arm64 LLVM's search for some runs off the end of the vDSO's tables.
 */
#if defined(__loongarch__) || defined(__aarch64__)
static void hide_tables_of_vdso(void)
{
    struct dl_find_object vdso;
    _dl_find_object((void *)getauxval(AT_SYSINFO_EHDR), &vdso);
    mprotect(vdso.dlfo_map_start, 1, PROT_READ | PROT_WRITE | PROT_EXEC);
    int32_t *header = vdso.dlfo_eh_frame;
    *(uint32_t *)((char *)&header[1] + header[1]) = header[2] = 0;
}
#define hide_tables_of_vdso hide_tables_of_vdso
#endif
#endif

static void handler(int signal, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    (void)signal, (void)info;
    memcpy(patched, original, ILLEGAL_SIZE);
    /* A signal on the same stack would overwrite this, and no snapshot holds it. */
    memset((char *)CONTEXT_SP(context) - RED_ZONE - 4096, 0, 4096);
    print_chain(context);
    _exit(0);
}

/* Returns only in a child. */
static void interrupt_each(void)
{
    static char stack[1 << 18];
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
    sigaction(SIGILL, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
#ifdef hide_tables_of_vdso
    hide_tables_of_vdso();
#endif
    for (int status; scanf("%p", (void **)&patched) == 1;) {
        dprintf(1, "%lx step", (long)patched);
        if (fork() == 0) {
            mprotect((void *)((uintptr_t)patched & -4096), 4096,
                     PROT_READ | PROT_WRITE | PROT_EXEC);
            memcpy(original, patched, ILLEGAL_SIZE);
            memcpy(patched, "\0\0\0", ILLEGAL_SIZE);
            return;
        }
        wait(&status);
        dprintf(1, status ? " crash\n" : "\n");
    }
    exit(0);
}

/* A wrong step may read a slot that nothing has written yet. */
__attribute__((noipa)) static void clear_stack(void)
{
    volatile long words[1024];
    for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
        words[i] = 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        interrupt_each();
    /* A signature depends on sp, which the arguments must therefore not move. */
    volatile char padding[((uintptr_t)__builtin_frame_address(0) & 0xffff) + 0x10000];
    padding[0] = 0;
    clear_stack();
    volatile int result = workload() + padding[0];
    _exit(result);
}
