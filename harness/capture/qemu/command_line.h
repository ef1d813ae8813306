/* How an emulator is started, for the first program and for each that an exec puts in its place. */
#pragma once

#include "harness/capture/capture.h"

/*
 * Runs `program`, which gets `name` as its first argument, in place of the request's. The option
 * attaches the source of snapshots.
 */
GPtrArray *qemu_command(const struct capture_request *request, const char *program,
                        const char *name, const char *option, const char *value);
/* Whether the emulator or its loader would obey this NAME=VALUE. */
bool acts_on_emulator(const char *setting);
/* The emulator's own environment. */
GStrv qemu_environment(const struct capture_request *request);
