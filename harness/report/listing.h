/* What `stepwind show` prints. */
#pragma once

#include "harness/recording/reader.h"
#include "harness/worker/walks.h"

#define ALL_SNAPSHOTS INT64_MIN

struct listing_options {
    gint64 snapshot;
    char *function;              /* or NULL for any */
    const struct column *column; /* or NULL for the truth, where there is one */
    struct walk_options walk;
    char *json_path; /* to write in place of the text, or NULL */
    bool folded;
    bool syscalls; /* only the snapshots at a system call, each with that call */
};

/* What could be read is printed even if it fails. A choice that matches nothing is a failure. */
bool print_listing(struct reader *reader, const struct listing_options *options, GError **error);
