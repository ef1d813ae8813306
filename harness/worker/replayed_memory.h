/* Lays out a snapshot's modules and stacks for a replayer, which maps what the mailbox lists. */
#pragma once

#include "unwind/replayer/mailbox.h"
#include "unwind/snapshot.h"

/* The value of QEMU's -R with which a 64-bit replayer keeps clear of the recorded memory. */
#define REPLAYER_ADDRESS_SPACE "2048G"

struct replayed_memory;

/* The mailbox must outlive it. */
struct replayed_memory *replayed_memory_new(const struct arch *arch, struct mailbox *mailbox);

/* Starts afresh with the snapshot's modules. The next walk must have WALK_NEW_MODULES. */
bool replayed_memory_set_modules(struct replayed_memory *memory, const struct snapshot *snapshot,
                                 GError **error);
/* Puts the snapshot's stacks and generated code in place of the last one's. */
bool replayed_memory_set_areas(struct replayed_memory *memory, const struct snapshot *snapshot,
                               GError **error);
/* Turns a recorded value into the replayer's, and the replayer's back. Most stay as they are. */
uint64_t replayed_memory_swap(const struct replayed_memory *memory, uint64_t value);

/* Values that have `one` under the mask change places with those that have `other`. */
struct swap {
    uint64_t mask, one, other;
};

/* struct swap: all that replayed_memory_swap() now does. */
GArray *replayed_memory_swaps(const struct replayed_memory *memory);
/* Says that some module has no .eh_frame_hdr, and gives its tables to libgcc as it starts. */
bool replayed_memory_has_registered_tables(const struct replayed_memory *memory);
