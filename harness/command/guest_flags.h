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

bool check_guest_flags(GError **error);
/* The name of some option that was given, and that says how to build or run a guest; or NULL. */
const char *flag_for_live_guest(void);
struct guest_tools chosen_guest_tools(struct tools *pinned);
/* Appends those that were given, but for --arch, to a printed command. */
void append_guest_flags(GString *command);
