/* What blame.c shares with flaw_blame.c: the search for one fault's culprit and cause. */
#pragma once

#include "harness/judge/verdict.h"

struct blame_search {
    struct verdict *verdict;
    const struct replay *replay;
    const struct walk *walk;
    const struct arch *arch;
    unsigned traits;
    uint64_t stack_size;
    struct cfi_context context;
};

struct blame_search search_of(struct verdict *verdict, const struct replay *replay,
                              const struct walk *walk, const struct column *column,
                              uint64_t stack_size);
/* Sets the verdict's cause, and the blame that goes with it. */
void conclude(struct blame_search *search, enum cause cause);
struct place culprit_place(const struct blame_search *search);
/* Concludes, for a culprit that has no row. */
void blame_absence(struct blame_search *search);
/* Concludes and returns true, if the culprit's row is where this unwinder can't find it. */
bool is_beyond_library(struct blame_search *search);
/* The registers that the culprit's row reads, to give those that are needed. */
uint64_t inputs_of(const struct blame_search *search);
/* Which of these registers the unwinder reported wrongly, or not at all, in the culprit's frame. */
uint64_t lost_before(const struct blame_search *search, uint64_t inputs);
