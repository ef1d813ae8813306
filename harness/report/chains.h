/* Callchains as text. */
#pragma once

#include "harness/worker/walks.h"

/* One frame of a chain, ready to print. */
struct link {
    uint64_t pc;
    struct place place;
    bool interrupted; /* by a signal, so the pc is no return address */
    enum frame_kind kind;
};

/* Fills the array with the true chain, or with a walk's if there is one, innermost first. */
void chain_links(GArray *links, const struct replay *replay, const struct walk *walk);

/* "function+0x10 (module)" */
char *link_text(const struct link *link);
/* In the layout of `perf script`. */
void print_links(const GArray *links);

/* Counts of `outer;inner;innermost` stacks, as flame graph tools read them. */
GTree *folded_new(void);
void folded_add(GTree *folded, const GArray *links);
void folded_print(GTree *folded);
