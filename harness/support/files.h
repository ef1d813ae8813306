/* Reading text as users save it, writing without ever leaving half a file, and finding our own. */
#pragma once

#include "unwind/error.h"

#include <stdio.h>

/* The text with no byte order mark, and with every line ended by \n alone. */
char *read_text(const char *path, GError **error);
GKeyFile *read_key_file(const char *path, GError **error);

/* A file that takes its name only when it is committed. "-" is standard output. */
struct output {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a device or a pipe, which is written in place */
};

struct output *output_open(const char *path, GError **error);
bool output_commit(struct output *output, GError **error);
/* Discards it unless it was committed. */
void output_free(struct output *output);
AUTO_FREED(output, output_free)

/* Finds out before a long run that its result can't be written. */
bool check_writable(const char *path, GError **error);
bool write_text(const char *path, const char *text, GError **error);
bool copy_file(const char *source, const char *path, GError **error);

/* The worker, the plugin and the like. */
char *library_path(const char *name);
/* A file of the source tree, such as targets/profiles.ini, wherever it is installed. */
char *data_path(const char *name);
char *cache_path(const char *name);
/* How to call this program in a printed command. */
const char *own_command(void);
void set_own_command(const char *argument_zero);
