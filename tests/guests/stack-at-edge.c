/* A coroutine's stack starts at the very end of its mapping, with nothing readable above it. */
#include "coroutine.h"
#include "pages.h"

static DISTINCT long leaf(void)
{
    return 1;
}

static COROUTINE void on_edge(void)
{
    _exit(OPAQUE(leaf()) != 1);
}

int main(void)
{
    ucontext_t context;
    char *pages = map_pages(2 * LARGEST_PAGE, PROT_READ | PROT_WRITE);
    protect_page(pages + LARGEST_PAGE, PROT_NONE);
    if (getcontext(&context) != 0)
        return 1;
    context.uc_stack = (stack_t){.ss_sp = pages, .ss_size = LARGEST_PAGE};
    context.uc_link = NULL;
    makecontext(&context, on_edge, 0);
    return setcontext(&context);
}
