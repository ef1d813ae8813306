/* Builds one batch. Memory and modules are given first, then the snapshot that sees them. */
#pragma once

#include "harness/recording/amendment.h"
#include "harness/recording/format.h"

struct encoder {
    const struct arch *arch;
    GString *snapshots, *chains;
    GString *amendments;     /* to frames that are in no other batch */
    GString *far_amendments; /* to the others */
    GArray *unjudged;        /* pairs of uint32_t: from, and up to */
    struct frame last;       /* the registers of the last snapshot */
    uint32_t count;          /* of snapshots */
    bool has_areas;
    uint32_t last_chain; /* the snapshot at which the chain last changed */
    uint64_t last_id;    /* of a frame */
};

void encoder_init(struct encoder *encoder, const struct arch *arch);
void encoder_clear(struct encoder *encoder);
/* Starts the next batch. */
void encoder_reset(struct encoder *encoder);

void encode_modules(struct encoder *encoder, const struct mapped_file *modules, size_t count);
/* Replaces all memory. */
void encode_areas(struct encoder *encoder, const GArray *areas);
/* Encodes the modules whose file is among `files`, numbered by its place there. */
void encode_kept_modules(struct encoder *encoder, const GArray *modules, GPtrArray *files);
/* Encodes only the memory that an unwinder can read, which leaves out the dead part of a stack. */
void encode_visible_memory(struct encoder *encoder, const struct snapshot *snapshot);
/* Extends the first area downward. */
void encode_growth(struct encoder *encoder, const uint8_t *bytes, size_t size);
void encode_write(struct encoder *encoder, uint64_t address, const uint8_t *bytes, size_t size);
/* A JSON object about the next snapshot, such as a sample's time and process. */
void encode_note(struct encoder *encoder, const char *json);
/* The next snapshot is at a system call. */
void encode_syscall(struct encoder *encoder);
/* The thread's last system call returned this, before the next snapshot. */
void encode_result(struct encoder *encoder, uint64_t result);
/* Only the registers in `changed` can differ from the last snapshot's. */
void encode_snapshot(struct encoder *encoder, const struct frame *frame, uint64_t changed);

/*
 * Gives the last snapshot a new true chain: the `kept` outermost frames of the one before, and then
 * `added` calls of encode_frame(), outermost first. The `outside` outermost frames lie beyond the
 * window. If `whole`, the chain reaches the end of its stack.
 */
void encode_chain(struct encoder *encoder, size_t kept, size_t added, size_t outside, bool whole);
/* The amendment gives the frame its id. It may be NULL. */
void encode_frame(struct encoder *encoder, const struct frame *frame,
                  const struct amendment *amendment);
/* Marks the snapshots from this index to the last as a switch of context. */
void encode_unjudged(struct encoder *encoder, uint32_t from);

/* The content of the batch's TRUE chunk, or NULL if no chain was given. */
GBytes *encoder_truth(const struct encoder *encoder);
