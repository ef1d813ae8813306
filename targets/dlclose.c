/*
 * @purpose A second library takes a closed one's address, with different CFI at the same pcs.
 * @tags loader modules costly
 * @library first second
 * @needs dynamic
 * @profiles O0 O2 fp
 * @qemu[riscv64,arm64,ppc64,ppc64le,loongarch64] -R 4G
 */
/* QEMU gives out an address twice only from a reserved space, which a 32-bit guest always has. */
#include "case.h"

#include <dlfcn.h>
#include <stddef.h>

typedef long callback(long value);
typedef long entry(callback *function, long value);

#ifdef LIBRARY
#ifdef LIBRARY_FIRST
#define LOCAL_BYTES 16
#else
#define LOCAL_BYTES 144
#endif

DISTINCT long apply(callback *function, long value)
{
    char bytes[LOCAL_BYTES];
    ESCAPE(bytes);
    return OPAQUE(function(value)) + LOCAL_BYTES;
}
#else
static void *library;
static entry *apply;

static DISTINCT void load(const char *path)
{
    library = dlopen(path, RTLD_NOW);
    apply = library != NULL ? dlsym(library, "apply") : NULL;
}

/* The second library is opened once here, so that nothing takes the gap when it is opened again. */
BEFORE_WINDOW void load_first(void)
{
    load(LIBRARY_PATH("second"));
    if (library != NULL)
        dlclose(library);
    load(LIBRARY_PATH("first"));
}

static DISTINCT long twice(long value)
{
    return 2 * value;
}

int main(void)
{
    entry *first = apply;
    if (first == NULL || first(twice, 1) != 18 || dlclose(library) != 0)
        return 1;
    load(LIBRARY_PATH("second"));
    return apply != first || apply(twice, 1) != 146;
}
#endif
