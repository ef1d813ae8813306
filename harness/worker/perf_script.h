/* Runs Linux's `perf script` on a perf.data, under a watchdog, and reads the chains that it prints.
 */
#pragma once

#include "harness/worker/walks.h"

/* perf's own default. */
#define PERF_MAX_STACK 127

/* A perf, as set-up has described it for one architecture. */
struct perf_program {
    const char *path;
    const char *emulator, *sysroot; /* NULL if it runs on the host */
    bool chooses_path;              /* it has --unwind-style; an older one has only one path */
    bool big_endian;
    /* Evidence for causes. */
    bool
        never_steps; /* the program sets libunwind up for the target, and has no call of unw_step */
    bool narrow_flags; /* its source keeps 16 bits of a thread's e_flags */
};

struct perf_program perf_program_of(struct tools *tools, const struct arch *arch);

struct perf_request {
    struct perf_program program;
    const char *style;        /* libdw or libunwind */
    const char *directory;    /* holds PERF_DATA_FILE and PERF_ROOT */
    const char *library_path; /* or NULL */
    double timeout;           /* seconds of processor time for one sample */
    /*
     * perf buffers what it prints, and takes the last of it along if it dies. On a terminal it
     * doesn't, which is slower, and shows exactly which sample it was at.
     */
    bool on_terminal;
    unsigned max_stack; /* or 0 for PERF_MAX_STACK */
};

#define PERF_DATA_FILE "perf.data"
#define PERF_ROOT "root"

struct printed_frame {
    uint64_t value;     /* an address, or in older versions an offset in the binary */
    const char *binary; /* its path in the perf.data */
};

struct printed_sample {
    uint64_t number;
    unsigned first, depth; /* in `frames` */
};

struct perf_output {
    GArray *samples;   /* struct printed_sample: those that were printed to their end */
    GArray *frames;    /* struct printed_frame */
    enum walk_end end; /* WALK_OUTERMOST if perf ended well, or WALK_CRASH or WALK_HANG */
    char *ending;      /* in words, with what it said on standard error */
    GString *text;     /* which the frames point into */
};

/* Its words, to be run in the directory. */
GPtrArray *perf_command(const struct perf_request *request);
/* Fails only if perf can't be started. */
struct perf_output *perf_script(const struct perf_request *request, GError **error);
void perf_output_free(struct perf_output *output);
AUTO_FREED(perf_output, perf_output_free)
