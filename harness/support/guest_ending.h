/* How a guest ended, and what else it ran. A recording's TAIL and a cell both hold it. */
#pragma once

#include "harness/support/json_fields.h"

enum guest_end {
    END_UNKNOWN, /* a stub let go of it, or the recording doesn't say */
    END_EXIT,
    END_SIGNAL,
    END_LIMIT,
    END_EXEC, /* it replaced itself with a program that wasn't followed */
};

enum exec_outcome {
    EXEC_FOLLOWED,
    EXEC_IN_CHILD,   /* the target's program ran in a process that isn't recorded */
    EXEC_HOST,       /* a program of the host ran */
    EXEC_UNFOLLOWED, /* it was left to the emulator or the kernel */
};

struct guest_exec {
    const char *path; /* as the guest gave it, or NULL if that isn't known */
    enum exec_outcome outcome;
};

/* Its strings are interned. */
struct guest_ending {
    enum guest_end end;
    bool exited;
    uint64_t status;
    const char *signal; /* as in "SIGSEGV", or NULL */
    uint64_t limit;     /* on instructions, if it reached that; with END_LIMIT it was stopped */
    bool end_missing;   /* it was killed with no notice, and its last snapshots are lost */
    /* Those that were not judged, since a gdb stub had not seen them start. */
    uint64_t unfollowed_threads;
    GPtrArray *execs; /* struct guest_exec, with no two alike */
};

extern const struct field guest_ending_fields[];

/* Takes the status as waitpid() gives it. */
void guest_ending_set_status(struct guest_ending *ending, int status);
/* Replaces the status, since it was stepwind that ended the guest. */
void guest_ending_set_limit(struct guest_ending *ending, uint64_t limit);
void guest_ending_add_exec(struct guest_ending *ending, const char *path,
                           enum exec_outcome outcome);
/* These two take NULL. */
struct guest_ending *guest_ending_copy(const struct guest_ending *ending);
void guest_ending_free(struct guest_ending *ending);
void guest_ending_clear(struct guest_ending *ending);
AUTO_CLEARED(guest_ending, guest_ending_clear)

/* Sentences that lack only the guest's name at their start. A plain exit with 0 has none. */
GStrv guest_ending_lines(const struct guest_ending *ending);
