/*
 * What execution shows about a true frame, often long after snapshots with it have been written.
 * For example, a return that fails disproves a frame that was made a million instructions before.
 * So each frame has an id, and an amendment applies to every snapshot whose chain has that id.
 */
#pragma once

#include "harness/support/cursor.h"
#include "harness/support/unjudged.h"

#define MAX_AMENDMENTS (1 << 22)

/* Recordings hold these values. */
enum amendment_flag {
    NOT_A_FRAME = 1,   /* it is left out of the chain */
    NEVER_RETURNS = 2, /* it lies on another stack than its callers, which are not judged */
    INJECTED = 4,      /* a signal handler made it call what is now its callee */
    REDIRECTED = 8,    /* its callee has returned to the replacement */
    REWRITTEN = 16,    /* an exception is replacing it, so it and its callers are not judged */
};

struct amendment {
    uint64_t id;
    unsigned flags;
    enum unjudged reason;
    uint64_t instruction; /* the one that gave the reason */
    uint64_t replacement; /* what the program put in place of the return address, or 0 */
    uint64_t unkept;      /* the registers that its callee doesn't preserve */
};

static inline bool amends_anything(const struct amendment *amendment)
{
    return amendment->flags || amendment->reason || amendment->replacement;
}

void amendment_merge(struct amendment *into, const struct amendment *from);
void put_amendment(GString *out, const struct amendment *amendment);

/* A set of struct amendment, which is searched by a pointer to an id. */
GHashTable *amendments_new(void);
/* Adds all that the cursor has left, but stops once the set has more than MAX_AMENDMENTS. */
void amendments_read(GHashTable *amendments, struct cursor *cursor);
