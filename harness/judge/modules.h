/* Which code sets the status of a user's program, and how much of that code ran. */
#pragma once

#include "harness/judge/judge.h"

/*
 * With --module, it is the modules that match. Without, it is all code, but for the cfi column only
 * the program itself. The linker's stubs never count for that column.
 */
bool sets_status(const struct judge_options *options, const struct column *column,
                 const struct reader *reader, const struct mismatch_key *key);
/* Moves the other faults to the cell's `elsewhere`. The cfi column's cell gets its `coverage`. */
void cell_narrow(struct cell *cell, const struct judge_options *options,
                 const struct column *column, const struct reader *reader,
                 const struct tally *tally);
/* Fails if no instruction ran in the code that sets the status, so that nothing was judged. */
bool check_modules_ran(const struct judge_options *options, const struct column *column,
                       const struct reader *reader, const struct tally *tally, GError **error);
