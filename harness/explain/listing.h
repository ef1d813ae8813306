/* The snapshots that `stepwind show` lists, each with its callchain. */
#pragma once

#include "harness/explain/system_call.h"
#include "harness/judge/verdict.h"
#include "harness/recording/reader.h"
#include "harness/worker/callchain.h"

#define ALL_SNAPSHOTS INT64_MIN

struct listing {
    gint64 snapshot;
    char *function;              /* or NULL for any */
    gboolean syscalls;           /* only the snapshots at a system call */
    gboolean lines;              /* with source lines and inlined calls */
    const struct column *column; /* or NULL for the truth, which the recording must then have */
    struct walk_options walk;
    /* How many have been listed, and how many of them have no truth and no stack to unwind. */
    uint64_t listed, as_recorded;
    uint64_t lost; /* how many true chains among them are lost */
};

struct listed_snapshot {
    const struct replay *replay;
    const GArray *callchain;
    const struct note *note;        /* NULL where there is truth */
    const struct verdict *mismatch; /* NULL unless the chain is a walk's, and is wrong */
    const struct system_call *call; /* or NULL */
    bool is_true;                   /* the chain is the truth, and no unwinder's */
};

/* Returns false to end the listing. */
typedef bool listing_visitor(void *data, const struct listed_snapshot *listed);

/* What comes before any damage is visited. */
bool list_snapshots(struct listing *listing, struct reader *reader, listing_visitor *visit,
                    void *data, GError **error);
/* Fails, with the reason, if no snapshot was listed. */
bool check_listed(const struct listing *listing, const struct reader *reader, GError **error);
