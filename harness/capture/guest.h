/* What a source of snapshots offers. QEMU's plugin interface is one, and a gdb stub another. */
#pragma once

#include "unwind/frame.h"

#include <glib.h>

/* The smallest page of any target. */
#define GUEST_PAGE_SIZE UINT64_C(4096)

/* What Linux adds to the path of a file that no name leads to, such as a memfd. */
#define DELETED_SUFFIX " (deleted)"

struct mapping {
    uint64_t start, end, offset, inode;
    char *path;    /* on the host; NULL if there is no file */
    GBytes *image; /* the file's content, if the source has it and the path doesn't lead there */
};

struct guest {
    const struct arch *arch;
    void *source;
    bool (*read_memory)(void *source, uint64_t address, void *buffer, size_t size);
    bool (*find_mapping)(void *source, uint64_t address, struct mapping *mapping);
    /* Fills in those of the wanted registers that the thread has, and returns which. */
    uint64_t (*read_registers)(void *thread, uint64_t wanted, uint64_t *registers);
};

/* Looks through text in the layout of /proc/PID/maps. The caller frees the path. */
bool mapping_from_text(const char *text, uint64_t address, struct mapping *mapping);
/* The last part of such a path, as it was before the file was removed. */
char *mapping_file_name(const char *path);

bool guest_word(const struct guest *guest, uint64_t address, uint64_t *value);
/* Reads as much as there is, and returns how much that was. */
size_t guest_read_some(const struct guest *guest, uint64_t address, uint8_t *buffer, size_t size);

bool guest_decode(const struct guest *guest, uint64_t address, struct instruction *instruction);
/* Says whether the bytes before an address could be a call. */
bool guest_follows_call(const struct guest *guest, uint64_t address);

bool guest_is_trampoline(const struct guest *guest, uint64_t address);
/* Replaces registers with those saved in the signal frame at `sp`. */
bool guest_signal_frame(const struct guest *guest, uint64_t sp, struct frame *interrupted);
/* The alternate stack that the signal frame at `sp` names. */
bool guest_signal_stack(const struct guest *guest, uint64_t sp, uint64_t *start, uint64_t *size);
