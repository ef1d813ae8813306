/* What a command is given, as a recording: sources, objects, a program, a cell, perf.data or a
 * core. */
#pragma once

#include "harness/command/command.h"
#include "harness/recording/reader.h"

struct input {
    struct tools *tools;
    char *recording; /* its path */
    char *name;      /* of the case or the program */
    char *profile;
    const struct arch *arch;
    bool live, is_cell;
    bool as_test, has_output; /* a runner started it; and it writes to our standard output */
    int guest_status;         /* as waitpid() gives it, if the user's program ran */
    bool lacks_truth;         /* it comes from perf.data or a core */
    bool is_excerpt;          /* it holds a few snapshots of a longer recording */
    const char *column;       /* the one that a cell's name ends with, or NULL */
    GString *words;           /* the operands and flags that give this input again */
    GString *guest_words;     /* the guest's arguments, which must come last */
};

/* Sources are built for each architecture that is asked for, or for that of the objects among them.
 * Other input has its own: NULL.
 */
GPtrArray *input_architectures(struct tools *tools, char *const *operands, GError **error);

/* Sets up tools, builds and records as need be. It follows `guest_flags`. */
struct input *input_open(const struct invocation *invocation, char *const *operands,
                         const struct arch *arch, GError **error);
/* For a command that can handle only one architecture at a time. */
struct input *input_open_one(const struct invocation *invocation, char *const *operands,
                             GError **error);
void input_free(struct input *input);
AUTO_FREED(input, input_free)

/* Build, if need be, and record a user's program. */
bool record_sources(struct input *input, char *const *sources, char *const *arguments,
                    GError **error);
bool record_program(struct input *input, const char *path, char *const *arguments, GError **error);
/* Fails if --arch was given and doesn't include the architecture of this file. */
bool check_architecture(const char *path, const struct arch *arch, GError **error);
