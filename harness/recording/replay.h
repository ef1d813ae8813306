/* Steps through the snapshots of a batch. */
#pragma once

#include "harness/recording/amendment.h"
#include "harness/recording/format.h"

struct truth {
    GArray *frames;     /* struct frame: the callers, outermost first */
    GArray *amendments; /* struct amendment: one for each */
    size_t outside;     /* how many of the outermost are not judged, as those beyond the window */
    size_t kept;        /* how many of the outermost are as at the last snapshot */
    bool whole;         /* the chain reaches the end of its stack */
    enum unjudged unjudged;
    uint64_t lost_at; /* if the truth is lost, the instruction that showed it */
};

struct replay {
    const struct batch *batch;
    uint32_t done;   /* how many snapshots have been read */
    uint64_t number; /* of the current one, in the recording */
    struct snapshot snapshot;
    struct truth truth;   /* empty if the batch has none */
    bool modules_changed; /* since the last snapshot */
    bool areas_changed;   /* likewise: they were all replaced */
    bool at_syscall;
    bool has_result; /* that system call returned, with `result`: an error as -errno */
    uint64_t result;
    char *note; /* a JSON object, or NULL */
    /* If it is set, it is told of each write to memory. */
    void (*on_write)(void *observer, uint64_t address, uint64_t size);
    void *observer;

    struct cursor records, chains, ranges;
    GHashTable *amendments; /* the batch's own, or NULL */
    GArray *recorded;       /* the frames as they were recorded */
    enum unjudged amended_reason;
    uint64_t last_id, next_chain, unjudged_from, unjudged_to;
    uint64_t limit;           /* one that the batch has gone beyond */
    const char *limited_unit; /* what that counts, or NULL */
};

void replay_init(struct replay *replay, const struct arch *arch, const struct batch *batch);
void replay_clear(struct replay *replay);
AUTO_CLEARED(replay, replay_clear)

/* Moves to the next snapshot. Returns false at the end, where `error` stays unset, or on damage. */
bool replay_next(struct replay *replay, GError **error);

/* How many frames the true chain has, the snapshot's own included, and how many are judged. */
static inline size_t replay_depth(const struct replay *replay)
{
    return replay->truth.frames->len + 1;
}

static inline size_t replay_judged_depth(const struct replay *replay)
{
    return replay_depth(replay) - replay->truth.outside;
}

/* A true frame. Level 0 is the snapshot's own. */
static inline const struct frame *replay_frame(const struct replay *replay, size_t level)
{
    const GArray *frames = replay->truth.frames;
    return level ? &g_array_index(frames, struct frame, frames->len - level)
                 : &replay->snapshot.frame;
}

/* What else is known of a caller, whose level is at least 1. */
static inline const struct amendment *replay_amendment(const struct replay *replay, size_t level)
{
    const GArray *amendments = replay->truth.amendments;
    return &g_array_index(amendments, struct amendment, amendments->len - level);
}

/* Says that the frame is a signal trampoline, at any of its instructions. */
static inline bool replay_is_trampoline(const struct replay *replay, size_t level)
{
    return level + 1 < replay_depth(replay) &&
           replay_frame(replay, level + 1)->kind == FRAME_INTERRUPTED &&
           !(replay_amendment(replay, level + 1)->flags & INJECTED);
}

/*
 * The registers of a caller that its callee wasn't seen to preserve. No row can be asked for them,
 * since the caller won't have them back: Go preserves none, and `noreturn` code needn't.
 */
static inline uint64_t replay_unkept(const struct replay *replay, size_t level)
{
    return replay_amendment(replay, level)->unkept;
}

/* Where an unwinder looks for its row. It can't know that no call precedes a trampoline. */
static inline uint64_t replay_lookup(const struct replay *replay, size_t level)
{
    const struct frame *frame = replay_frame(replay, level);
    return frame_place(frame->kind == FRAME_INTERRUPTED ? frame->kind : FRAME_CALLER,
                       frame->registers[replay->snapshot.arch->pc]);
}

/* Where a true frame is. */
static inline uint64_t replay_place(const struct replay *replay, size_t level)
{
    const struct frame *frame = replay_frame(replay, level);
    return frame_place(frame->kind, frame->registers[replay->snapshot.arch->pc]);
}
