/*
 * Which chain prevails where there is no truth.
 *
 * Agreement counts only between unwinders that could have been wrong apart. The columns that share
 * the assist layer are therefore one voice, and each raw library is another. Frame by frame, the
 * caller with the most voices prevails, and those that gave another have no further say.
 *
 * A library only guesses where no CFI covers a frame, and both guess alike, from the frame pointer.
 * So it has no voice in that step. Nor has any unwinder in a step that it says it can't make.
 */
#pragma once

#include "harness/judge/vote.h"

/* The index of the column whose answer prevails, or -1 if none has a voice. */
int prevailing_column(const GArray *modules, const GPtrArray *columns,
                      const struct answer *answers);
