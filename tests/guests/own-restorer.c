/* A handler that returns to the program's own stub, with no CFI, as musl's do. For arm64. */
#include "assembly.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_RESTORER 0x04000000

SHARED_WITH_ASSEMBLY void restorer(void);

/* With PRECEDED, the byte before the stub has the CFI of another function. */
#ifdef PRECEDED
__asm__(BEGIN(neighbour) RETURN END(neighbour));
#else
__asm__(BEGIN_SYMBOL(neighbour) RETURN END_SYMBOL(neighbour));
#endif
__asm__(BEGIN_SYMBOL(restorer) "mov x8, " TEXT(SYS_rt_sigreturn) "\n svc 0\n" END_SYMBOL(restorer));

static volatile int caught;

static void handler(int signal)
{
    caught = signal;
}

int main(void)
{
    struct {
        void (*handler)(int);
        unsigned long flags;
        void (*restorer)(void);
        unsigned long mask;
    } action = {handler, OWN_RESTORER, restorer, 0};
    syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof(action.mask));
    syscall(SYS_kill, getpid(), SIGUSR1);
    return caught != SIGUSR1;
}
