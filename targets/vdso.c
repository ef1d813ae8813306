/*
 * @purpose clock_gettime runs in the vDSO, a module with no file behind it.
 * @tags modules vdso
 */
#include "case.h"

#include <time.h>

static DISTINCT int read_clock(struct timespec *now)
{
    return OPAQUE(clock_gettime(CLOCK_MONOTONIC, now));
}

int main(void)
{
    struct timespec now = {.tv_nsec = -1};
    struct timespec resolution;
    if (read_clock(&now) != 0 || clock_getres(CLOCK_MONOTONIC, &resolution) != 0)
        return 1;
    return now.tv_nsec < 0;
}
