/* Worker processes, which are kept between batches so that each is sent a file only once. */
#pragma once

#include "harness/recording/format.h"
#include "harness/support/process.h"
#include "harness/support/versions.h"
#include "harness/worker/walks.h"

struct worker_process {
    const struct column *column;
    const struct arch *arch;
    struct process process;
    int socket;
    const volatile struct worker_memory *memory;
    GHashTable *files; /* from struct elf_file to the number that the worker knows it by */
    size_t bytes_sent;
    uint64_t requests; /* for walks, that it has answered */
};

struct worker_process *worker_acquire(const struct column *column, const struct arch *arch,
                                      const struct walk_options *options, GError **error);
void worker_release(struct worker_process *worker);
void worker_destroy(struct worker_process *worker);

enum outcome {
    OUTCOME_FULL,
    OUTCOME_DONE,
    OUTCOME_FAILED, /* its text says why */
    OUTCOME_DIED,
    OUTCOME_STUCK,
};

/* Completes the request from the batch, and sends first the files that the worker lacks. */
bool worker_send_batch(struct worker_process *worker, struct request request,
                       const struct batch *batch, const GArray *chosen);
/* Waits for a reply, unless one walk takes more than `timeout` seconds of processor time. */
enum outcome worker_await(const struct worker_process *worker, double timeout);
/* A copy of the text in its memory. */
char *worker_text(const struct worker_process *worker);

/* Loads the column once, to see that it does. A user's column then takes its own description. */
bool worker_try(const struct column *column, const struct walk_options *options, GError **error);
/* Adds the version that each column's library gave, if a worker has started with it. */
void workers_add_versions(struct versions *versions, const GPtrArray *columns,
                          const struct arch *arch, const struct walk_options *options);
