/* The guest's memory and mappings, as the plugin reads them: with no descriptor. */
#pragma once

#include "harness/capture/guest.h"
#include "harness/capture/qemu/client.h"

/* What is added to a guest's address to give the host's. */
void guest_memory_set_base(uintptr_t base);
/* A system call has returned, and may have changed what can be read. */
void guest_memory_changed(void);
/* The guest is about to map this file, which may have no name by the time its code runs. */
void guest_memory_note_file(int fd, bool executable);
void guest_memory_end_thread(void);

/* For `struct guest`, whose source is the client. */
bool guest_memory_read(void *client, uint64_t address, void *buffer, size_t size);
bool guest_memory_find(void *client, uint64_t address, struct mapping *mapping);
