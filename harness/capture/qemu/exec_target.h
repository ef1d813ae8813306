/* What an exec by the guest would run, if the sysroot were its root and the kernel the target's. */
#pragma once

#include "arch/arch.h"
#include "unwind/error.h"

#include <sys/types.h>

/* A process of the guest, for paths that depend on it. */
struct exec_context {
    const struct arch *arch;
    const char *sysroot; /* or "" */
    pid_t process;
    const char *program;   /* the one that it runs now */
    const char *directory; /* that a relative path starts from */
};

enum exec_kind {
    EXEC_OF_OTHER,     /* a program of the host, or nothing that can run */
    EXEC_OF_TARGET,    /* a program of the target, or a script whose interpreter is one */
    EXEC_LACKS_LOADER, /* the same, but its loader is missing */
};

struct exec_target {
    enum exec_kind kind;
    char *program;        /* for EXEC_OF_TARGET: the ELF file's path on the host */
    GPtrArray *arguments; /* with the program's name first */
};

void exec_target_find(struct exec_target *target, const struct exec_context *context,
                      const char *path, char *const *arguments);
void exec_target_clear(struct exec_target *target);
AUTO_CLEARED(exec_target, exec_target_clear)
