/*
 * @purpose A library is mapped inside the window, runs its constructor and calls back.
 * @tags loader modules callback
 * @library earlier plugin
 * @needs dynamic
 * @profiles O0 O2 fp debug-frame lld mold
 */
#include "case.h"

#include <dlfcn.h>
#include <stddef.h>

typedef long callback(long value);

#ifdef LIBRARY
static volatile long offset;

static __attribute__((constructor)) void construct(void)
{
    offset = 1;
}

DISTINCT long apply(callback *function, long value)
{
    return OPAQUE(function(value)) + offset;
}
#else
/* The loader compares each new file's device with those it has. This library is on the same one,
 * so both outcomes occur wherever libc is installed. */
BEFORE_WINDOW void load_earlier(void)
{
    dlopen(LIBRARY_PATH("earlier"), RTLD_NOW);
}

static DISTINCT long twice(long value)
{
    return 2 * value;
}

int main(void)
{
    void *library = dlopen(LIBRARY_PATH("plugin"), RTLD_NOW);
    if (library == NULL)
        return 1;
    long (*apply)(callback *, long) = dlsym(library, "apply");
    return apply == NULL || apply(twice, 3) != 7;
}
#endif
