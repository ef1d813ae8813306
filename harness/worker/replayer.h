/*
 * A worker's side of an in-process column: it runs a replayer under qemu-user, and hands it one
 * snapshot at a time. unwind/replayer/ has the other side.
 */
#pragma once

#include "harness/worker/protocol.h"
#include "harness/worker/replayed_memory.h"

struct replayer;

/* Starts the program, to see that it works. It lasts as long as the process. */
struct replayer *replayer_new(const struct arch *arch, const char *emulator, const char *program,
                              GError **error);
const char *replayer_version(const struct replayer *replayer);

struct replay_request {
    const struct snapshot *snapshot;
    const struct sw_walk *walk; /* which gets the frames and their marks */
    double timeout;             /* seconds of processor time with no frame */
    bool cold, new_modules;
    bool same_keys; /* the recorded CPU signed return addresses as the replayer's does */
};

struct replay_result {
    enum walk_end end;
    unsigned traits; /* beyond the column's own */
    /* The library's fast path, if it has one and that gave other pcs, or didn't finish. */
    bool has_trace;
    enum walk_end trace_end;
    const GArray *trace; /* uint64_t; it lasts until the next walk */
};

/* A crash or a hang is a result. It fails only if the snapshot can't be replayed. */
bool replayer_walk(struct replayer *replayer, const struct replay_request *request,
                   struct replay_result *result, GError **error);

/* For a test that does the worker's part without stepwind. */

/* Fills the mailbox as for a walk, and makes none. The files that it names are this process's. */
const struct mailbox *replayer_prepare(struct replayer *replayer,
                                       const struct replay_request *request, GError **error);
/* QEMU, its options for the last snapshot, and the program. */
GPtrArray *replayer_command(const struct replayer *replayer);
/* As replayed_memory_swaps(). */
GArray *replayer_swaps(const struct replayer *replayer);
