/*
 * What an imported snapshot says of itself, in its note. docs/perf-and-cores.md lists the keys.
 * A recording is input like any other, so a key that is missing or malformed reads as nothing.
 */
#pragma once

#include "harness/recording/replay.h"

/* Where a binary that could not be found was mapped. */
struct missing_binary {
    uint64_t start, end;
    const char *path;
};

/* Any string may be NULL. A note that is being filled in borrows its strings. */
struct note {
    const char *comm;
    int pid, tid;
    const char *event; /* of a sample, with its period */
    uint64_t period;
    bool has_time, has_cpu;
    uint64_t time; /* in nanoseconds */
    uint32_t cpu;
    int signal;             /* that a core's thread took, or 0 */
    GArray *kernel, *chain; /* uint64_t: the kernel's and the user's part of the recorded chain */
    GArray *missing;        /* struct missing_binary */
    void *parsed;           /* what it was read from, which owns the strings */
};

struct note *note_new(void);
/* It is empty if the snapshot has none. */
struct note *note_of(const struct replay *replay);
char *note_json(const struct note *note);
void note_free(struct note *note);
AUTO_FREED(note, note_free)

/* The note's, where there is one. */
uint32_t thread_of(const struct replay *replay);
/* The path of the missing binary that holds an address, or NULL. */
const char *note_missing_at(const struct note *note, uint64_t address);

/* A sample of `--call-graph fp` has only a pc, and one of a kernel thread not even that. */
static inline bool can_be_unwound(const struct snapshot *snapshot)
{
    return frame_has(&snapshot->frame, snapshot->arch->pc) &&
           frame_has(&snapshot->frame, snapshot->arch->sp) && snapshot->areas->len;
}
