/* The forms in which `stepwind show` gives a listing. They fail as list_snapshots() does. */
#pragma once

#include "harness/explain/listing.h"
#include "harness/names/functions.h"
#include "harness/names/sources.h"

/* In the layout of `perf script`. */
bool print_listing(struct listing *listing, struct reader *reader, GError **error);
/* Counts of `outer;inner;innermost` stacks, as flame graph tools read them. */
bool print_folded(struct listing *listing, struct reader *reader, GError **error);
/* docs/formats.md has the keys. Nothing is written if nothing is listed. */
bool write_listing_json(struct listing *listing, struct reader *reader, const char *path,
                        GError **error);

struct named_function frame_function(const struct chain_frame *frame);
/* As sources_at() gives them. If they aren't wanted, it is as if the file had none. */
const GArray *frame_sources(const struct chain_frame *frame, bool wanted);
/* "function+0x10 (module)" */
char *frame_text(const struct chain_frame *frame);
