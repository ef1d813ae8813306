/* Builds a program with a profile's tools, and records it. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/toolchain/build.h"

/* What builds and runs guests: the pinned tools, and any that the user has put in their place. */
struct guest_tools {
    struct tools *pinned;
    const char *compiler, *emulator, *sysroot; /* any may be NULL */
    enum capture_source source;
    bool remote;     /* a stub is running some program already, so nothing built anew will do */
    const char *cpu; /* QEMU's -cpu, in place of the case's and the profile's; or NULL */
};

/* Sets the request's emulator, CPU and source, and adds the version to its head's tools. */
bool request_emulator(struct capture_request *request, const struct guest_tools *tools,
                      GError **error);

/*
 * Builds the recipe, records it in `directory` and returns the recording's path. The request says
 * how to run it; this fills in what follows from the build. A guest that ends with any status but 0
 * has not done what it is for, and is a failure.
 */
char *record_recipe(const struct recipe *recipe, const struct guest_tools *tools,
                    struct capture_request request, const char *directory, GError **error);
