/*
 * Preloaded into perf. With --call-graph dwarf it tells the kernel not to walk user stacks. This
 * takes that back, so that one sample holds both the kernel's chain and the bytes that it walked.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long (*next)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    if (number == SYS_perf_event_open)
        ((struct perf_event_attr *)a)->exclude_callchain_user = 0;
    return next(number, a, b, c, d, e, f);
}
