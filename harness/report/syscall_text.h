/* A system call as `perf trace` prints it. */
#pragma once

#include "harness/recording/replay.h"

/* `write(fd: 1, buf: "hi\n", count: 3) = 3`, for a snapshot that is at a system call. */
char *syscall_text(const struct replay *replay);
