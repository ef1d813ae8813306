/* Holds what a row claims against the state that the code has reached. */
#pragma once

#include "unwind/code/claim.h"
#include "unwind/code/machine.h"

/* The caller's registers, in terms of the state that the analysis started in. */
struct anchor {
    struct layout caller;
    /* They were found from how the code leaves, so other terms may stand for the same values. */
    bool from_exits;
    bool interrupted; /* a signal handler made the call, and `caller` has the link register too */
    /* Those that come back by a way that isn't followed: any value that the code makes may be one.
     */
    uint64_t unfollowed;
};

/* For a function that has just been called, through this register. */
struct anchor anchor_at_entry(const struct arch *arch, int link);

struct comparison {
    uint64_t wrong; /* the registers whose rules are proved not to give the caller's value */
    uint64_t open;  /* those that are proved neither right nor wrong */
    bool wrong_signing;
};

struct comparison compare_claim(const struct anchor *anchor, const struct claim *claim,
                                const struct machine *machine);

/* The same, in a function that was called through the usual register. */
struct comparison compare_with_entry(const struct claim *claim, const struct machine *machine);

/* Where the caller's registers really are. They count from `preferred` if that will do. */
void locate_caller(const struct anchor *anchor, const struct machine *machine, int preferred,
                   struct layout *out);
