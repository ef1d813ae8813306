/* What to capture. It holds no pointers, since it is shared with the plugin as memory. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct capture_settings {
    char recording[PATH_MAX]; /* holds its HEAD already */
    char program[PATH_MAX];
    char sysroot[PATH_MAX];
    char debug_directory[PATH_MAX];
    char from[1024]; /* empty for main, or the ELF entry where there is no such symbol */
    uint64_t stride; /* at least 1 */
    uint64_t limit;  /* of instructions in the window, or 0 */
    bool runs_on;    /* the limit ends the window, and not the guest */
    bool follow_child;
    bool extended; /* the CPU has the architecture's `extension` */
};

/* Why a recording has no more snapshots, as its TAIL says. */
#define ENDING_RETURN "return" /* the window's frame was left */
#define ENDING_EXIT "exit"     /* the process ended first, by a call or by a signal */
#define ENDING_EXEC "exec"
#define ENDING_LIMIT "limit"

/* One tracer after another adds to it, if the guest replaces itself. */
struct capture_outcome {
    uint64_t snapshots;
    _Atomic uint64_t instructions; /* counted only if there is a limit */
    uint32_t threads;              /* how many have been given a number */
    uint32_t unfollowed_threads;   /* those that a stub met in the window, with no known chain */
    bool function_found;           /* the window's function exists */
    bool limited;
    bool replaced;  /* by a program that isn't followed */
    bool finished;  /* all that has run is in the store */
    char ending[8]; /* once it is finished */
    int status;     /* not 0 if capture failed */
    char message[2 * PATH_MAX];
};
