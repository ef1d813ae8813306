/* What the files that put a walk under gdb share. */
#pragma once

#include "harness/explain/debugger.h"
#include "harness/support/process.h"

struct debugging {
    const struct test *test;
    const struct column *column;
    struct tools *tools;
    const struct arch *arch;
    const char *directory; /* has the walk's test */
    unsigned earlier;      /* how many walks that makes before the one in question */
    GString *script;       /* gdb's commands */
    GPtrArray *program;    /* what gdb loads, with its arguments */
    struct process target; /* if gdb is to attach to one that is running */
};

/* Each fills in the script and the program, for one kind of column. */
bool prepare_library(struct debugging *debugging, GError **error);
bool prepare_in_process(struct debugging *debugging, GError **error);
bool prepare_perf(struct debugging *debugging, GError **error);
