/*
 * @purpose exit runs a handler and a destructor, and the start files' code that has no CFI.
 * @tags exit callback libc
 */
#include "case.h"

#include <stdlib.h>
#include <unistd.h>

static volatile int handled;

static DISTINCT void handler(void)
{
    handled = 1;
}

static DISTINCT __attribute__((destructor)) void destruct(void)
{
    if (!handled)
        _exit(1);
}

int main(void)
{
    exit(atexit(handler) != 0);
}
