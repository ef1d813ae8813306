/*
 * @purpose A store faults in the middle of a function, and runs again after the handler.
 * @tags signal fault
 */
#include "pages.h"
#include "signals.h"

static long *page;
static volatile int faults;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    faults++;
    protect_page(page, PROT_READ | PROT_WRITE);
}

static DISTINCT long identity(long value)
{
    return value;
}

static DISTINCT long store(volatile long *address)
{
    *address = identity(7);
    return *address;
}

int main(void)
{
    page = map_pages(LARGEST_PAGE, PROT_NONE);
    handle_signal(SIGSEGV, handler, 0);
    return store(page) != 7 || faults != 1;
}
