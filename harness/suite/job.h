/* One case, in one profile, on one architecture: a recording, and a cell for each unwinder. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/judge/judge.h"
#include "harness/suite/catalogue.h"

#define DEFAULT_GUEST_TIMEOUT 120.0

struct job {
    const struct arch *arch;
    const struct test_case *test_case;
    const struct profile *profile;
};

/* What the user has put in place of the pinned tools. Any may be NULL. */
struct job_tools {
    const char *compiler, *emulator, *sysroot;
    enum capture_source source;
    bool remote; /* a stub is running some program already, so nothing built anew will do */
    const char *cpu;
};

/* Builds the case and records it in `directory`. Returns the recording's path. */
char *job_record(const struct job *job, const struct job_tools *tools, double timeout,
                 const char *directory, GError **error);

/* What a program that isn't in the catalogue is recorded with. */
struct job_extras {
    const char *cflags;
    struct head head; /* its seed and tools are added to the recording's */
    uint64_t limit;
    double timeout;
    bool reusable; /* its build is kept in the cache */
};

char *job_record_with(const struct job *job, const struct job_tools *tools,
                      const struct job_extras *extras, const char *directory, GError **error);

/* Sets the request's emulator, CPU and source, and adds the version to its head's tools. */
bool request_emulator(struct capture_request *request, const struct job_tools *tools,
                      GError **error);
