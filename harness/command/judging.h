/* The options of every command that unwinds. */
#pragma once

#include "harness/judge/judge.h"

struct judging_flags {
    char **columns;
    int jobs;
    gint64 stack_size;
    double walk_timeout;
    char *libdw, *libunwind, *linux_tree, *perf_program;
};

extern struct judging_flags judging_flags;
extern const GOptionEntry judging_entries[];

/* Checks the flags and acts on them. The options' unwinders last as long as the command. */
bool judging_options(struct tools *tools, struct judge_options *options, GError **error);
/* Appends the flags that a printed command needs to walk the same way, `--unwinder` included. */
void append_judging_flags(GString *command, const char *column);
/* The options that bear on a column's cells of the matrix, as one interned text; or NULL. */
const char *settings_of(const char *column);
/* Appends ` NAME VALUE`, quoted for a shell, if there is a value. */
void append_flag(GString *command, const char *name, const char *value);

/*
 * Sets up the options' columns, and returns those that can be had. A recording that isn't `live`
 * makes do with those, unless columns were named; anything else needs them all.
 */
GPtrArray *usable_columns(const struct judge_options *options, const struct arch *arch, bool live,
                          GError **error);
/*
 * Whether a column's mismatches count, in an input whose profile this is. If none was named, that
 * is so of the DWARF libraries, of a perf of the user's own, and of perf's usual path on a
 * perf.data.
 */
bool column_counts(const struct column *column, const char *profile);
/* With no truth the same columns always vote. These are those of them that weren't asked for. */
GPtrArray *choose_voters(const struct judge_options *options, const struct arch *arch);
