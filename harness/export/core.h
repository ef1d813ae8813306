/* One snapshot as an ELF core file, in the layout of Linux's fs/binfmt_elf.c. */
#pragma once

#include "harness/recording/position.h"

/*
 * Its binaries go in PATH.root/, and `program` gets the path of the main one there, or NULL. If
 * `stack_size` isn't 0, the core holds only what perf would copy.
 */
bool export_core(const struct position *position, uint64_t stack_size, const char *path,
                 char **program, GError **error);
