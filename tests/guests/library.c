/*
 * A library is loaded, calls back and is unloaded. With -DLIBRARY this is ./libplugin.so.
 *
 * > main
 * > main;loads
 * > main;loads;*;constructed
 * > main;loads;applies
 * > main;loads;applies;called_back
 * > main;loads;*;destroyed
 */
#include "case.h"

#include <dlfcn.h>

#ifdef LIBRARY
static volatile int state;

static DISTINCT __attribute__((constructor)) void constructed(void)
{
    state = 1;
}

static DISTINCT __attribute__((destructor)) void destroyed(void)
{
    state = 0;
}

DISTINCT int applies(int (*function)(void))
{
    return function() + state;
}
#else
static DISTINCT int called_back(void)
{
    return 1;
}

static DISTINCT int loads(void)
{
    void *library = dlopen(LIBRARY_PATH("plugin"), RTLD_NOW);
    int (*applies)(int (*)(void)) = library ? dlsym(library, "applies") : 0;
    return applies && applies(called_back) == 2 && dlclose(library) == 0;
}

int main(void)
{
    return !loads();
}
#endif
