/* A thread calls itself four million deep, in less than 256 MiB, and then `deepest` runs. */
#include "case.h"

#include <pthread.h>

#ifndef DEPTH
#define DEPTH 4000000
#endif

static DISTINCT void *deepest(void *argument)
{
    return argument;
}

static DISTINCT void *descend(void *steps)
{
    return OPAQUE(steps == (void *)1 ? deepest(NULL) : descend((char *)steps - 1));
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 150 << 20);
    return pthread_create(&thread, &attributes, descend, (void *)DEPTH) ||
           pthread_join(thread, NULL);
}
