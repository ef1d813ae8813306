/* A system call, as data and as `perf trace` prints it. */
#pragma once

#include "harness/recording/replay.h"

#include <jansson.h>

/* For a snapshot that is at a system call. docs/formats.md describes the keys. */
json_t *syscall_of(const struct replay *replay);
/* `write(fd: 1, buf: "hi\n", count: 3) = 3` */
char *syscall_text(const json_t *call);
