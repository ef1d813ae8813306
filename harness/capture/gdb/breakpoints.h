/*
 * Breakpoints, set by the stub's Z0 packet or, where it has none, written to the guest's memory.
 * They are in place only while the guest runs, so no memory that is read at a stop holds one.
 */
#pragma once

#include "harness/capture/gdb/remote.h"

/* Leaves out an address that can't be read, since the guest will fault there. */
void breakpoints_insert(struct remote *remote, const uint64_t *addresses, size_t count);
void breakpoints_remove(struct remote *remote);
/* Takes them out of the selected process, which has copies of them from a fork. */
void breakpoints_remove_copies(struct remote *remote);
/* After an exec, the memory that held them is gone. */
void breakpoints_forget(struct remote *remote);
