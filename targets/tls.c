/*
 * @purpose A library's thread-local variable is found by the loader: first slowly, then quickly.
 * @tags loader modules tls
 * @library plugin
 * @needs dynamic
 * @profiles O0 O2 fp clang clang-22 lld mold power10
 */
#include "case.h"

#include <dlfcn.h>
#include <stddef.h>

#ifdef LIBRARY
/* Too large for the loader's spare static space, so it is allocated on first use. */
__thread long counters[512];

DISTINCT long count(void)
{
    return ++counters[0];
}
#else
static long (*count)(void);

BEFORE_WINDOW void load(void)
{
    void *library = dlopen(LIBRARY_PATH("plugin"), RTLD_NOW);
    if (library != NULL)
        count = dlsym(library, "count");
}

int main(void)
{
    return count == NULL || count() != 1 || count() != 2;
}
#endif
