/*
 * @purpose A stack overflows into its guard, so the interrupted sp points at unreadable memory.
 * @tags signal fault stacks
 * @profiles O0 O2 fp hardened kernel
 */
#include "pages.h"
#include "signals.h"

#include <ucontext.h>

static char alternate[64 * 1024] __attribute__((aligned(16)));

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    _exit(0);
}

static DISTINCT long descend(long depth)
{
    volatile char bytes[3000];
    bytes[0] = 1;
    return depth == 0 ? 0 : OPAQUE(descend(depth - 1)) + bytes[0];
}

static DISTINCT void overflow(void)
{
    _exit((int)descend(10));
}

int main(void)
{
    static ucontext_t small;
    stack_t stack = {.ss_sp = alternate, .ss_size = sizeof alternate};
    if (sigaltstack(&stack, NULL) != 0 || getcontext(&small) != 0)
        return 1;
    handle_signal(SIGSEGV, handler, SA_ONSTACK);
    char *guard = map_pages(2 * LARGEST_PAGE, PROT_READ | PROT_WRITE);
    protect_page(guard, PROT_NONE);
    small.uc_stack = (stack_t){.ss_sp = guard + LARGEST_PAGE, .ss_size = 8192};
    makecontext(&small, overflow, 0);
    setcontext(&small);
    return 1;
}
