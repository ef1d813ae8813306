/* It says that it has started, and never ends. */
#include "case.h"

#include <unistd.h>

static DISTINCT long leaf(long value)
{
    return value + 1;
}

BEFORE_WINDOW void announce(void)
{
    if (write(STDOUT_FILENO, "started\n", 8) != 8)
        _exit(1);
}

int main(void)
{
    for (long count = 0;;)
        count = leaf(count);
}
