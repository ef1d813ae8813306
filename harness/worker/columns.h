/* The columns of the matrix. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

/* What a failure can be held against an unwinder for. */
enum unwinder_trait {
    USES_DWARF = 1 << 0,
    READS_DEBUG_FRAME = 1 << 1,
    NEEDS_EH_FRAME_HDR = 1 << 2,
    KNOWS_TRAMPOLINES = 1 << 3, /* by their code, and so needs no CFI for them */
};

struct column {
    const char *name, *purpose;
    const char *library;   /* the tool whose version it reports, or NULL */
    const char *back_end;  /* built into the worker, or a file of ours, or the user's path */
    const char *component; /* of set-up, where that builds the back end for each architecture */
    unsigned traits;
    bool assisted;
    bool outside; /* the user's own shared object */
};

/* Ends with one that has no name. */
extern const struct column builtin_columns[];

/*
 * Chooses by names, or by paths of shared objects; no names choose all that are built in. Returns
 * const struct unwinder pointers that stay valid.
 */
GPtrArray *columns_choose(char *const *lists, GError **error);
void columns_add_components(const GPtrArray *columns, const struct arch *arch,
                            GPtrArray *components);
/* What a worker loads, or NULL if set-up hasn't provided it. */
char *column_back_end(const struct column *column, const struct arch *arch);
