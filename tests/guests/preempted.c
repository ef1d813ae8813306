/*
 * For arm64. A handler injects a call as Go's runtime does: it pushes the link register, and makes
 * the interrupted pc the return address. Like Go's, the callee's CFI knows nothing of the push.
 */
#include <signal.h>
#include <ucontext.h>

volatile int sink;
void preempt(void);

__attribute__((noipa)) void schedule(void)
{
    sink++;
}

__asm__(".text\n.type preempt, %function\npreempt:\n.cfi_startproc\n"
        "str x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset 30, -16\n"
        "bl schedule\n"
        "ldr x30, [sp, 16]\n"
        "ldr x17, [sp], 32\n.cfi_def_cfa_offset 0\n.cfi_register 30, 17\n"
        "ret x17\n.cfi_endproc\n.size preempt, . - preempt");

static void inject(int number, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    (void)number, (void)info;
    machine->sp -= 16;
    *(unsigned long long *)machine->sp = machine->regs[30];
    machine->regs[30] = machine->pc + 4;
    machine->pc = (unsigned long)preempt;
}

/* A leaf, whose caller is only in the link register. */
__attribute__((noipa)) void interrupted(void)
{
    __asm__ volatile("nop\nudf 0\nnop");
}

int main(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = inject, .sa_flags = SA_SIGINFO}, 0);
    interrupted();
    return sink != 1;
}
