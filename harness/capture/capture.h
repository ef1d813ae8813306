/* Runs a guest program and records it. */
#pragma once

#include "arch/arch.h"
#include "harness/capture/settings.h"
#include "harness/recording/head.h"
#include "unwind/error.h"

enum capture_source {
    CAPTURE_UNCHOSEN, /* the plugin, unless request_emulator() finds that it can't be loaded */
    CAPTURE_PLUGIN,
    CAPTURE_GDB,
};

struct capture_request {
    const struct arch *arch;
    const char *emulator;
    const char *cpu;    /* the user's value for QEMU's -cpu, or NULL */
    const char *remote; /* the address of a gdb stub that is running `program` already; or NULL */
    enum capture_source source;
    bool needs_newest_api;         /* the emulator refuses a plugin that declares an older one */
    char *const *emulator_options; /* these lists end with NULL, and may be NULL */
    char *const *arguments;
    char *const *environment;
    const char *program;
    const char *directory; /* to run in, where `program` is; NULL for the current one */
    const char *sysroot;
    const char *emulator_root; /* for QEMU's -L; capture() makes it from the sysroot */
    const char *debug_directory;
    const char *input;
    const char *from;
    uint64_t stride, limit;
    bool follow_child;
    /* It runs as a test: under its whole path, with a host's environment, and beyond the limit. */
    bool as_test;
    double timeout;    /* in seconds; 0 for none */
    struct head *head; /* the case, the profile and the tools; capture adds the rest */
    const char *recording;
    const char
        *output; /* a file for all that it prints; "-" for our streams; NULL for standard error */
    bool show_progress;
};

struct capture_result {
    int guest_status; /* as waitpid() gives it */
};

/* A guest that crashes is no failure. One that runs out of time, or has an empty window, is. */
bool capture(const struct capture_request *request, struct capture_result *result, GError **error);
