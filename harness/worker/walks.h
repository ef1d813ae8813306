/* Has an unwinder walk the snapshots of a batch, in a worker, under a watchdog. */
#pragma once

#include "harness/recording/replay.h"
#include "harness/worker/columns.h"
#include "harness/worker/protocol.h"

#define DEFAULT_WALK_TIMEOUT 2.0

/* What an unwinder made of one snapshot. Level 0 is the frame that it started in. */
struct walk {
    enum walk_end end;
    size_t depth;
    const uint64_t *words;
    size_t frame_words;
    unsigned traits; /* that the column has for this walk, beyond its own */
    bool fast_path;  /* it is from the library's fast path, and its ordinary walk was exact */
    uint8_t positions[MAX_REGISTERS]; /* of each reported register in a frame's words */
    const struct perf_walk *perf;     /* only in a walk of perf's */
    size_t shared; /* so many outer frames, at least, are as in the walk of the snapshot before */
};

static inline uint64_t walk_valid(const struct walk *walk, size_t level)
{
    return walk->words[level * walk->frame_words + FRAME_VALID] & FRAME_REGISTER_BITS;
}

/* The unwinder says that it didn't follow this frame's row. */
static inline bool walk_repaired(const struct walk *walk, size_t level)
{
    return walk->words[level * walk->frame_words + FRAME_VALID] & MARK_REPAIRED;
}

/* The `enum sw_frame_kind`s that the unwinder spoke of, with MARK_IS_ONE if it said yes. */
static inline unsigned walk_mark(const struct walk *walk, size_t level)
{
    return walk->words[level * walk->frame_words + FRAME_VALID] >> MARK_SHIFT;
}

/* How far above this sp the stack had been read by then. */
static inline uint64_t walk_reach(const struct walk *walk, size_t level, uint64_t sp)
{
    return MAX(walk->words[level * walk->frame_words + FRAME_REACH], sp) - sp;
}

/* Only for one of walked_registers(). */
static inline uint64_t walk_register(const struct walk *walk, size_t level, size_t index)
{
    return walk->words[level * walk->frame_words + walk->positions[index]];
}

/* How much of a walk may be taken from earlier ones. The unwinder's caches then see less use. */
enum reuse {
    REUSE_NOTHING,
    REUSE_FRAMES, /* the outer frames of a library's walk, as in last_walk.c */
    REUSE_CHAINS, /* and all of a chain of perf's, as in perf_reuse.c */
};

/* Only the two libraries are known to report every register that they carry from frame to frame. */
static inline bool column_can_be_spared(const struct column *column)
{
    return column->origin == ORIGIN_LIBRARY || column->origin == ORIGIN_PERF ||
           (column->origin == ORIGIN_SET_UP && !column->in_process);
}

struct walk_options {
    uint64_t stack_size; /* as in struct snapshot; if 0, each column has its own view */
    double timeout;      /* seconds of processor time for one walk; a deep stack gets more */
    /* If not NULL, only the snapshots with these rising uint32_t indexes, each with cold caches. */
    const GArray *chosen;
    struct tools *tools;      /* which has the back ends that set-up builds */
    const char *library_path; /* where workers look for libdw and libelf first, or NULL */
    enum reuse reuse;         /* ignored if snapshots are chosen */
};

/* `replay` is at the walk's snapshot, with all its memory. Returns false to skip the rest. */
typedef bool walk_visitor(void *data, const struct replay *replay, const struct walk *walk);

/* Caches start cold. A crash or a hang is a walk's end, and not a failure. */
bool walk_batch(const struct column *column, const struct arch *arch, const struct batch *batch,
                const struct walk_options *options, walk_visitor *visit, void *data,
                GError **error);
