/* Child processes, each in a group of its own that ends with the command. */
#pragma once

#include "unwind/error.h"

#include <stdint.h>
#include <sys/wait.h>

#define FIRST_PASSED_FD 3

struct process_options {
    const char *directory;
    char *const *environment; /* NULL for our own */
    const char *input;        /* a path; "-" for our own, or NULL for nothing */
    const char *output;       /* likewise, but NULL for our standard error */
    const char *errors;       /* a path for standard error, or NULL for our own */
    bool errors_to_output;
    bool foreground; /* it stays in our group, where it can ask for a password */
    int passed[2];   /* those that aren't 0 become FIRST_PASSED_FD and the next */
};

struct process {
    pid_t id; /* 0 once it has been waited for */
    bool foreground;
    int status; /* as waitpid() gives it */
};

bool process_start(struct process *process, const char *const *arguments,
                   const struct process_options *options, GError **error);
/* Returns false if it is still running after this long. A time of 0 is no limit. */
bool process_wait(struct process *process, double seconds);
void process_kill(struct process *process);
/* "exited with status 1" or "was killed by SIGSEGV". */
char *process_ending(int status);

static inline bool is_sigkill(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

/* Tells a process that is stuck from one on a busy machine. Start from zeros. */
struct watchdog {
    bool started;
    uint64_t progress;
    double processor_start, wall_start;
};

/* Whether `progress` has stood still for `timeout` seconds of processor time, or far longer asleep.
 */
bool watchdog_expired(struct watchdog *watchdog, const struct process *process, uint64_t progress,
                      double timeout);

/* Runs a tool to its end. If it fails, the error has `status`, and all that the tool printed. */
bool run_tool(const char *const *arguments, const char *directory, enum status status,
              GError **error);

/* Arguments for a command: strings that the array owns. It always ends with NULL. */
GPtrArray *arguments_new(void);
void arguments_add(GPtrArray *arguments, ...) G_GNUC_NULL_TERMINATED;
void arguments_add_all(GPtrArray *arguments, char *const *words);
/* Splits text as a shell would. It may be NULL or empty. */
bool arguments_add_text(GPtrArray *arguments, const char *text, GError **error);
/* A word that a shell reads back as it was, quoted only if it must be. */
char *shell_word(const char *word);
