/* Whatever way the command ends, short of SIGKILL, it leaves no process and no temporary file. */
#pragma once

#include "unwind/error.h"

#include <sys/types.h>

/* Call it before any thread starts. */
void cleanup_install(void);

/* While an interactive child has the terminal, Ctrl-C is meant for it alone. */
void cleanup_ignore_keyboard(bool ignore);

/*
 * While this is set, the first Ctrl-C only asks for the work to stop, so that what is done can be
 * shown. The command must then end with cleanup_obey_interruption(). A second ends it at once.
 */
void cleanup_defer_interruption(bool defer);
bool was_interrupted(void);
bool check_not_interrupted(GError **error);
/* Returns only if there was none. */
void cleanup_obey_interruption(void);

/* No interruption is acted on between these, so that a thing can be made and listed as one step. */
void cleanup_hold(void);
void cleanup_release(void);

/* A negative number names a process group. These need cleanup_hold(). */
void cleanup_add_process(pid_t process);
void cleanup_remove_process(pid_t process);
void cleanup_add_path(const char *path);
void cleanup_remove_path(const char *path);

/* A new empty directory that is removed at the end, or earlier by remove_tree(). */
char *scratch_directory(GError **error);
void remove_tree(const char *path);
