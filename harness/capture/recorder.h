/* Records one thread: keeps a copy of its stacks, and encodes what changes. */
#pragma once

#include "harness/capture/address_space.h"
#include "harness/capture/shadow_stack.h"

#define MAX_PENDING_STORES 32

struct recorder {
    const struct guest *guest;
    struct shadow_stack *shadow;
    const struct module_view *view;
    struct encoder encoder;
    GArray *areas;              /* as the recording has them */
    GArray *code_pages;         /* uint64_t: those with no file that the thread has been in */
    unsigned generation;        /* of the modules in the recording */
    size_t depth;               /* of the chain in the recording */
    uint64_t snapshot_at;       /* the number of the last snapshot's instruction */
    uint64_t next_id, first_id; /* for a frame, and the first that this batch gave */
    size_t outside;             /* how many of its frames lie beyond the window */
    bool areas_stale;           /* they must be chosen anew */
    bool bytes_stale;           /* any byte may have changed */
    unsigned store_count;
    struct {
        uint64_t address, size;
    } stores[MAX_PENDING_STORES];
};

/* The recorder is zero, or has been cleared, in which case its ids go on from where they were. */
void recorder_init(struct recorder *recorder, struct shadow_stack *shadow,
                   const struct module_view *view, uint32_t thread);
void recorder_clear(struct recorder *recorder);

/* The pending instruction may have changed these bytes. */
void recorder_note_store(struct recorder *recorder, uint64_t address, uint64_t size);
/* Looks at the bytes that were noted, and tells the shadow stack which changed. */
void recorder_apply_stores(struct recorder *recorder);
void recorder_note_code(struct recorder *recorder, uint64_t address);

/* The thread has been running outside the window, where its stores aren't noted. */
void recorder_resume(struct recorder *recorder, const struct frame *frame);
/* Brings memory up to date for this sp. Fails if a stack or the chain is beyond the limits. */
bool recorder_follow(struct recorder *recorder, const struct frame *frame, GError **error);
void recorder_snapshot(struct recorder *recorder, const struct frame *frame, uint64_t changed);
/* Applies what the shadow stack has learnt about snapshots that were taken already. */
void recorder_amend(struct recorder *recorder, uint64_t stride);
/* Says that this is the moment to end the batch. */
bool recorder_is_full(const struct recorder *recorder);
