/* Callchains as text. */
#pragma once

#include "harness/worker/callchain.h"

/* "function+0x10 (module)" */
char *link_text(const struct chain_frame *link);
/* In the layout of `perf script`. */
void print_links(const GArray *links);

/* Counts of `outer;inner;innermost` stacks, as flame graph tools read them. */
GTree *folded_new(void);
void folded_add(GTree *folded, const GArray *links);
void folded_print(GTree *folded);
