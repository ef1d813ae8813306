/*
 * A stopped clock, linked into the real workload in place of libc's. Duktape seeds its random
 * numbers from the time and formats dates, so with a running clock no two recordings are alike.
 */
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#define SECONDS 1000000000

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    *now = (struct timeval){.tv_sec = SECONDS};
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){.tv_sec = SECONDS};
    return 0;
}

/* Otherwise libc reads the host's time zone, which QEMU lets the guest see. */
__attribute__((constructor)) static void fix_time_zone(void)
{
    setenv("TZ", "UTC0", 1);
}
