/* Writes snapshots as `perf record --call-graph dwarf` would. It never looks at the truth. */
#pragma once

#include "harness/recording/binary_root.h"
#include "harness/recording/replay.h"

#include <stdio.h>

/* What `perf record --call-graph dwarf` copies unless it is told otherwise. */
#define PERF_DEFAULT_STACK_SIZE 8192
/* Above any that Linux gives out, so that perf finds no such process on its own machine. */
#define FIRST_UNUSED_PID 5000000

struct perf_settings {
    const struct arch *arch;
    const char *machine; /* the name that the header gives it */
    uint64_t period;
    uint64_t stack_size; /* or 0 for as much as a sample can hold */
};

/* Whose a sample is, and when. A snapshot has no time, so 1.000041 s stands for number 41. */
struct perf_sample_id {
    uint32_t process, thread;
    uint64_t number;
};

/* The snapshot's own number, with the ids of its note, or else ids that are made up. */
struct perf_sample_id perf_sample_id_of(const struct replay *replay);
/* The bytes of stack that a sample holds at most, given a setting of `stack_size`. */
uint64_t perf_stack_size(uint64_t wanted);

/* The stream must be seekable. The binaries go into `root`. */
struct perf_writer *perf_writer_new(FILE *stream, struct binary_root *root,
                                    struct perf_settings settings);
void perf_writer_free(struct perf_writer *writer);
AUTO_FREED(perf_writer, perf_writer_free)

/* Adds a sample, after whatever its process has newly mapped. Numbers must not fall. */
bool perf_writer_add(struct perf_writer *writer, const struct snapshot *snapshot,
                     struct perf_sample_id id, GError **error);
/* Likewise, but one that needs no unwinding: its chain, as if from the kernel, is one address. */
bool perf_writer_add_address(struct perf_writer *writer, const struct snapshot *snapshot,
                             struct perf_sample_id id, uint64_t address, GError **error);
/* Of the records so far, in bytes. */
uint64_t perf_writer_size(const struct perf_writer *writer);
/* Completes the file. A write that failed shows in ferror(). */
void perf_writer_finish(struct perf_writer *writer);
