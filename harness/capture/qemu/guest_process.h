/* The plugin's part in what the guest does to its process: fork, exec, kill and change of user. */
#pragma once

#include "harness/capture/qemu/client.h"
#include "harness/capture/tracer.h"

/* Makes the tracer, and keeps it NULL in a process that isn't recorded. Execs matter there too. */
void guest_process_init(const struct guest *guest, struct client *client, unsigned program,
                        struct tracer **tracer);

void guest_process_before_syscall(int64_t number, const uint64_t *arguments);
void guest_process_after_syscall(int64_t number, int64_t result);
