/* One case, in one profile, on one architecture: a recording, and a cell for each unwinder. */
#pragma once

#include "harness/capture/record_program.h"
#include "harness/judge/judge.h"
#include "harness/suite/catalogue.h"

#define DEFAULT_GUEST_TIMEOUT 120.0

struct job {
    const struct arch *arch;
    const struct test_case *test_case;
    const struct profile *profile;
};

/* Builds the case and records it in `directory`. Returns the recording's path, which in a
 * replayed profile is a fixture's. */
char *job_record(const struct job *job, const struct guest_tools *tools, double timeout,
                 const char *directory, GError **error);

/* The same for a generated case, with flags of its own, and a request that has its head and limits.
 */
char *job_record_with(const struct job *job, const struct guest_tools *tools, const char *cflags,
                      struct capture_request request, const char *directory, GError **error);
