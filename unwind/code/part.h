/* A stretch of code that one FDE or one symbol covers: a function, or a cold part of one. */
#pragma once

#include "unwind/code/claim.h"

/* An exception that is thrown in this range lands at `pad`. */
struct call_site {
    uint64_t start, end, pad;
};

struct part {
    struct program *program;
    uint64_t start, end; /* where nothing gives its bounds, all of memory */
    bool has_fde;
    GArray *call_sites;             /* those that have a pad; or NULL */
    GPtrArray *claims;              /* those that have been read */
    const struct claim *last_claim; /* the one that was last asked for, or NULL */
    uint64_t fde_size, bytes_read;
    uint64_t unreadable_from; /* no row can be had from here on */
    bool malformed;           /* and that is the FDE's own fault */
};

/* Unless it `is_entry`, another part has jumped to the address. */
struct part *part_new(struct program *program, uint64_t address, bool is_entry);
void part_free(void *part);
AUTO_FREED(part, part_free)

/* The bounds of the FDE that covers an address. Returns false if none does. */
bool program_fde(struct program *program, uint64_t address, uint64_t *start, uint64_t *end);

/* It lives as long as the part. NULL if no row covers the address. */
const struct claim *part_claim(struct part *part, uint64_t address);
/* Where an exception from an address lands, or 0. */
uint64_t part_landing_pad(const struct part *part, uint64_t address);

static inline bool part_holds(const struct part *part, uint64_t address)
{
    return address >= part->start && address < part->end;
}
