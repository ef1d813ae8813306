/* The options that say how guests are built and run. */
#pragma once

#include "harness/suite/job.h"

struct guest_flags {
    /* For the cases and for a user's program. */
    char **architectures;
    char *compiler, *emulator, *cpu, *capture, *sysroot, *profiles;
    double timeout;
    /* Only for a user's program. */
    char *cflags, *from, *input, *debug_directory, *remote;
    char **environment;
    gint64 stride, limit;
    gboolean follow_child;
};

extern struct guest_flags guest_flags;
extern const GOptionEntry guest_entries[], program_entries[];

enum input_kind {
    INPUT_SOURCE = 1 << 0,
    INPUT_PROGRAM = 1 << 1,
    INPUT_CELL = 1 << 2,
    INPUT_IMPORTED = 1 << 3,
    INPUT_RECORDING = 1 << 4,
};

bool check_guest_flags(GError **error);
/* Fails if an option or a guest's argument was given that such an input would ignore. */
bool check_flags_apply(enum input_kind kind, const char *name, char *const *arguments,
                       GError **error);
struct guest_tools chosen_guest_tools(struct tools *pinned);
/* Appends those that were given, but for --arch, to a printed command. */
void append_guest_flags(GString *command);
