/* Csmith's programs as cases. Each is named csmith-SEED, and the seed alone gives it again. */
#pragma once

#include "harness/suite/job.h"

#define RANDOM_PREFIX "csmith-"
#define DEFAULT_RANDOM_LIMIT 20000

/* `limit` is on the instructions of each. Set-up must provide the component `csmith`. */
GPtrArray *random_cases(uint64_t first_seed, uint64_t count, uint64_t limit, GError **error);
/* Like job_record(). */
char *random_record(const struct job *job, const struct guest_tools *tools, double timeout,
                    const char *directory, GError **error);
