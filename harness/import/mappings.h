/* The code that a process has mapped: an array of struct mapped_code, sorted, with no overlaps. */
#pragma once

#include "harness/import/binaries.h"
#include "harness/import/limits.h"
#include "harness/import/parsing.h"
#include "unwind/frame.h"

struct mapped_code {
    uint64_t start, end;
    uint64_t offset;       /* of `start`, in the file */
    struct binary *binary; /* NULL for anonymous memory */
    bool whole;            /* it spans the file's data too, and starts at its first segment */
    bool used;             /* some snapshot has pointed into it */
};

GArray *mappings_new(void);
/* Replaces whatever it overlaps. An array that has grown beyond MAX_MAPPINGS stays as it is. */
void mappings_insert(GArray *mappings, struct mapped_code added);
struct mapped_code *mappings_find(const GArray *mappings, uint64_t address);

/*
 * Finds where a mapping puts its binary's file. Returns false if none of the file's code is in it,
 * or if another file has since taken some of that code's place: perf never records an unmapping.
 */
bool mappings_bias(const GArray *mappings, const struct mapped_code *mapping, uint64_t *bias);

/* Gives a frame that lacks the kernel's pointer-authentication mask one that does as well. */
void infer_signature_mask(const struct arch *arch, const GArray *mappings, struct frame *frame);
