/* What an import will hold at most. docs/perf-and-cores.md states these. */
#pragma once

#include "unwind/error.h"

#define MAX_MAPPINGS 65536            /* of code, in one process */
#define MAX_TOTAL_MAPPINGS (1 << 23)  /* in all the processes of a perf.data */
#define MAX_NAMED_BINARIES (1 << 17)  /* that code is mapped from */
#define MAX_SAMPLED_THREADS (1 << 22) /* as many as Linux has ids for */
#define MAX_DUMPED_THREADS 32768

static inline bool within_limit(uint64_t amount, uint64_t limit, const char *unit, GError **error)
{
    return amount <= limit ||
           fail(error, STATUS_BAD_INPUT, "it is beyond the limit of %" PRIu64 " %s", limit, unit);
}
