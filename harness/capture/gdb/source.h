/* A gdb stub as a source of snapshots. */
#pragma once

#include "harness/capture/gdb/remote.h"
#include "harness/capture/store.h"

/*
 * Records the window, and then lets the guest end. Returns its status as waitpid() would give it,
 * or 0 if the stub didn't say. What goes wrong with the stub is left in the connection.
 */
int stub_capture_run(struct remote *remote, const struct capture_settings *settings,
                     struct store *store, struct capture_outcome *outcome, bool show_progress);
