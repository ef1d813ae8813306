/* Makes the guest run system calls of ours, and leaves its registers as they were. */
#pragma once

#include "harness/capture/gdb/memory_map.h"

/* The address of some instruction that makes a system call, or 0. */
uint64_t find_syscall_site(struct memory_map *map);

/* Returns false if the call fails. */
bool run_guest_syscall(struct remote *remote, uint64_t site, int number,
                       const uint64_t arguments[SYSCALL_ARGUMENTS], uint64_t *result);

/* Says whether a system call that left these registers has failed. */
bool syscall_failed(const struct arch *arch, const uint64_t *registers);
