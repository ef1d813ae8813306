/*
 * The files that a build read: sources, headers, response files, linker scripts and libraries.
 * The pinned tools' own are left out, since their paths hold a digest of their recipes.
 */
#pragma once

#include <glib.h>

/* Has a compiler's command leave lists of what it reads, in files whose names start with `stem`. */
void ask_for_inputs(GPtrArray *command, const char *stem, gboolean gnu_assembler);
/* Adds to a list, one path on a line, what those files and the command name. It removes them. */
void collect_inputs(GString *list, const GPtrArray *command, const char *stem);
/* A digest of some text, and of what the listed files hold now. */
char *digest_with_inputs(const char *text, const char *list);
/* The text with the suite's own directory as a mark, so that checkouts can share a cache. */
char *without_suite_directory(const char *text);
