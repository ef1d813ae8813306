/* The resource limits of an emulator, which its guest can read. */
#pragma once

#include <stddef.h>
#include <sys/resource.h>
#include <sys/types.h>

#define GUEST_STACK_BYTES 8388608

/* For a process, or with 0 for this one. glibc sizes the stacks of threads by the limit. */
static inline void pin_guest_limits(pid_t process)
{
    struct rlimit stack;
    prlimit(process, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
    if (prlimit(process, RLIMIT_STACK, NULL, &stack) != 0)
        return;
    stack.rlim_cur = stack.rlim_max < GUEST_STACK_BYTES ? stack.rlim_max : GUEST_STACK_BYTES;
    prlimit(process, RLIMIT_STACK, &stack, NULL);
}
