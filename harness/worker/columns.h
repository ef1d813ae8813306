/* The columns of the matrix. All that the harness knows of an unwinder is in its struct column. */
#pragma once

#include "harness/toolchain/tools.h"
#include "unwind/unwinder.h"

/* Where a column's code comes from. Each runs in a worker of its own. */
enum column_origin {
    ORIGIN_WORKER,  /* `back_end` names one that is built into the worker */
    ORIGIN_LIBRARY, /* a shared object that is installed with stepwind */
    ORIGIN_SET_UP,  /* a component, whose `adapter` set-up builds for each architecture */
    ORIGIN_JUDGE,   /* no unwinder: the judge holds each row against the truth */
    ORIGIN_USER,    /* the path of the user's shared object */
    ORIGIN_PERF,    /* `perf script`, through the library whose column `back_end` names */
};

struct column {
    const char *name, *purpose;
    const char *library; /* the tool whose version it reports, or NULL */
    enum column_origin origin;
    const char *back_end;
    struct sw_description description; /* what it reads and sees, and so how it is blamed */
    bool assisted;                     /* it runs behind the assist layer */
    bool in_process;      /* its `adapter` is a replayer, which runs on the target, under QEMU */
    bool looks_ahead;     /* it reports a frame only after it has looked for that frame's CFI */
    bool borrows_assist;  /* it isn't behind that layer, but makes its unusual steps with it */
    uint64_t since;       /* the first format of baselines that knows it, or 0 */
    uint64_t improved_in; /* baselines of an earlier format allow it fixes */
};

/* Ends with one that has no name. */
extern const struct column builtin_columns[];
/* NULL if there is none of this name. */
const struct column *builtin_column(const char *name);

/* The column of the library behind one of perf's. Any other is its own. */
const struct column *column_library(const struct column *column);

static inline bool column_reads_cfi(const struct column *column)
{
    return column->description.traits & SW_READS_EH_FRAME;
}

/* Such columns are right and wrong together. */
static inline bool column_shares_assist(const struct column *column)
{
    return column->assisted || column->borrows_assist;
}

/* How much of the stack it sees, as in struct snapshot, given what the user asked for. */
static inline uint64_t column_stack_size(const struct column *column, uint64_t asked)
{
    return asked ? asked : column->description.stack_size;
}

/*
 * Chooses by names, or by paths of shared objects; "all" is all that are built in, and no names are
 * those of them that run on the host. Returns const struct column pointers that stay valid.
 */
GPtrArray *columns_choose(char *const *lists, GError **error);
/* Whether lists of names have "all". Every profile goes with every column, unless some are named.
 */
bool lists_have_all(char *const *lists);
void columns_add_components(const GPtrArray *columns, const struct arch *arch,
                            GPtrArray *components);
bool columns_set_up(struct tools *tools, const GPtrArray *columns, const struct arch *arch,
                    GError **error);
/* Why set-up says that the column can't be had for this architecture, or NULL. It is interned. */
const char *column_skip_reason(struct tools *tools, const struct column *column,
                               const struct arch *arch);
/* What a worker loads, or NULL if set-up hasn't provided it. */
char *column_back_end(struct tools *tools, const struct column *column, const struct arch *arch);
