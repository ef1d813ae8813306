/* A thread's stack grows to 300 MiB, and then `deepest` runs. */
#include "case.h"

#include <pthread.h>

#define STEP (100 << 20)

static DISTINCT void *deepest(void *argument)
{
    return argument;
}

static DISTINCT void *grow(void *steps)
{
    char bytes[STEP];
    ESCAPE(bytes);
    return OPAQUE(steps == (void *)1 ? deepest(NULL) : grow((char *)steps - 1));
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 * STEP);
    return pthread_create(&thread, &attributes, grow, (void *)3) || pthread_join(thread, NULL);
}
