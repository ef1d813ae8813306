#pragma once

#include "unwind/elf_file.h"

/*
 * Gives the file that was read from `path` its separate debug file, if there is one where gdb would
 * look: by build id and by debug link, beside the file, under `sysroot`/usr/lib/debug and under
 * `debug_directory`. Either may be empty. A candidate counts only if its id or checksum matches.
 */
void attach_debug_file(struct elf_file *file, const char *path, const char *sysroot,
                       const char *debug_directory);
