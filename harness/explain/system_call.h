/* The system call that a snapshot is at, with its arguments in words as `perf trace` has them. */
#pragma once

#include "harness/recording/replay.h"

struct system_call {
    char *name;
    uint64_t number;
    int count;
    struct {
        char *name, *text;
        uint64_t value;
    } arguments[SYSCALL_ARGUMENTS];
    /* At most one is set, and neither if the call didn't return. */
    char *result;
    const char *error; /* "ENOENT" */
};

/* NULL unless the snapshot is at a system call. */
struct system_call *system_call_of(const struct replay *replay);
void system_call_free(struct system_call *call);
AUTO_FREED(system_call, system_call_free)
