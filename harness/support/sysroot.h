/*
 * A sysroot: the files of a guest's machine. Debian's packages put everything under usr, and leave
 * links such as lib -> usr/lib to the installer, so a root that was only unpacked lacks them.
 */
#pragma once

#include "unwind/error.h"

/* The guest's path as it would be after those links. It is still relative to the root. */
char *sysroot_resolve(const char *root, const char *path);
/* Where that is on the host. `root` may be NULL or empty, for the host's own. */
char *sysroot_path(const char *root, const char *path);
/* An absolute path for QEMU's -L: the root, or a scratch directory of links that completes it. */
char *sysroot_complete(const char *root, GError **error);
