/* The worker's side of a benchmark: it holds decoded snapshots, and times walks through them. */
#pragma once

#include "harness/recording/replay.h"
#include "harness/worker/protocol.h"
#include "unwind/unwinder.h"

/* It lasts as long as the worker. */
struct timed_walks *timed_walks_new(const struct sw_unwinder *unwinder,
                                    struct worker_memory *memory);
/* Keeps a copy of the replay's snapshot. */
void timed_walks_add(struct timed_walks *timed, const struct replay *replay);

/*
 * These fill the memory's `timing`. The first makes the states and walks every snapshot once, to
 * find the peak of memory. The others repeat a pass until it has taken `nanoseconds` in all.
 */
void timed_walks_prepare(struct timed_walks *timed);
/* It leaves the walks of its last pass in the memory's records, with one word, the pc, a frame. */
void timed_walks_run_warm(struct timed_walks *timed, uint64_t nanoseconds);
/* Each walk has a state of its own, and creating and destroying that is timed too. */
void timed_walks_run_cold(struct timed_walks *timed, uint64_t nanoseconds);
