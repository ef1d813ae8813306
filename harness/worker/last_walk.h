/* What a worker keeps of its last walk, so that the next can share its outer frames. */
#pragma once

#include "harness/worker/protocol.h"
#include "unwind/snapshot.h"

struct last_walk *last_walk_new(const struct arch *arch);
void last_walk_free(struct last_walk *last);

/* It must be told of every change to memory: a write, or anything else. */
void last_walk_note_write(void *last, uint64_t address, uint64_t size);
void last_walk_forget(struct last_walk *last);

/* For a walk that may be joined to the last: its start, and each read while it has `frames`. */
void last_walk_begin(struct last_walk *last, const struct snapshot *snapshot);
void last_walk_note_read(struct last_walk *last, size_t frames, uint64_t address, uint64_t size);
/*
 * Asks, as each frame is added to the record, whether the rest of the walk is known. If so, the
 * unwinder can be stopped. It isn't, if the whole might have `limit` frames.
 */
bool last_walk_join(struct last_walk *last, const struct walk_record *record, uint64_t limit);

/*
 * Makes a finished record the last walk, and takes from it the frames that it shares with the one
 * before. `repeatable` says that it didn't end on a budget.
 */
void last_walk_replace(struct last_walk *last, struct walk_record *record, bool repeatable);
