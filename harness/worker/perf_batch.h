/* What perf_walks.c shares with perf_reuse.c: perf's chains for one batch. */
#pragma once

#include "harness/recording/binary_root.h"
#include "harness/worker/frame_stack.h"
#include "harness/worker/perf_walks.h"
#include "harness/worker/repeats.h"

struct chain {
    unsigned first, depth; /* in `pcs` */
    enum walk_end end;
    bool goes_on; /* it is only a head, and needs its tail */
    bool strays;  /* from the library's walk, and so it stands for no other */
};

struct perf_batch {
    const struct arch *arch;
    const struct batch *batch;
    const GArray *chosen;
    const GArray *asked; /* the snapshots that perf is given, or NULL for all */
    struct perf_request request;
    struct binary_root root;
    struct perf_walk beside;
    GArray *pcs;        /* uint64_t, as perf printed them */
    GArray *chains;     /* struct chain: one for each snapshot that is done, in their order */
    GPtrArray *modules; /* the GArray of struct module for each sample of the file in hand */
    uint64_t file_size;
    uint64_t probe; /* the address that sample 0 of the file holds */

    walk_visitor *visit;
    void *data;
    GArray *words;
    unsigned delivered;
    bool reused; /* some chains stand for other snapshots than their own */
    struct chain last;
    struct frame_stack frames; /* of that chain */
};

static inline bool uses_libdw(const struct perf_batch *work)
{
    return work->beside.library->description.traits & SW_USES_LIBDW;
}

static inline uint64_t place_in(const struct arch *arch, const struct walk *walk, size_t level)
{
    return frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED,
                       walk_register(walk, level, arch->pc));
}

static inline struct chain *chain_at(const GArray *chains, size_t index)
{
    return &g_array_index(chains, struct chain, index);
}

/* Replaces the chains with those of these snapshots, or of all. The pcs of the old ones stay. */
bool perf_ask(struct perf_batch *work, const GArray *asked, unsigned max_stack, GError **error);
/* It is good until the next call. */
struct walk walk_of_chain(struct perf_batch *work, const struct chain *chain);
/* Finds a chain for each snapshot, or returns false if perf must be asked about them all. */
bool perf_reuse_chains(struct perf_batch *work, const struct repeats *repeats);
