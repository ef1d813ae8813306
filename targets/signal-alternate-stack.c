/*
 * @purpose A handler runs on an alternate stack, so the chain continues in other memory.
 * @tags signal stacks
 */
#include "signals.h"

static char alternate[64 * 1024] __attribute__((aligned(16)));
static volatile int was_on_alternate;

static DISTINCT int is_on_alternate(const char *local)
{
    return (unsigned long)local - (unsigned long)alternate < sizeof alternate;
}

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    char local = 0;
    was_on_alternate = is_on_alternate(&local);
}

static DISTINCT int interrupted(void)
{
    return OPAQUE(raise(SIGUSR1));
}

int main(void)
{
    stack_t stack = {.ss_sp = alternate, .ss_size = sizeof alternate};
    if (sigaltstack(&stack, NULL) != 0)
        return 1;
    handle_signal(SIGUSR1, handler, SA_ONSTACK);
    return interrupted() != 0 || !was_on_alternate;
}
