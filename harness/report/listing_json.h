/* What `stepwind show --json` writes, one snapshot at a time. docs/formats.md has the keys. */
#pragma once

#include "harness/report/chains.h"

#include <stdio.h>

/* `source` is "truth" or an unwinder's name. */
void listing_json_start(FILE *stream, const struct arch *arch, const char *source);
void listing_json_add(FILE *stream, const struct replay *replay, const GArray *links, bool first);
void listing_json_end(FILE *stream);
