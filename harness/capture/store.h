/*
 * Where a tracer gets its modules, and leaves its batches: all that takes a file. The command has a
 * store of its own. The plugin has one that passes each request on to the command's.
 */
#pragma once

#include "harness/capture/settings.h"
#include "harness/recording/writer.h"

struct stored_file {
    struct elf_file *file; /* lasts as long as the store; NULL unless it is the target's ELF file */
    unsigned number;       /* in the recording */
    bool is_program;
};

struct store {
    /* The content is `image`, or else is read from `path`. Only the vDSO has no path. */
    bool (*add_file)(struct store *store, const char *path, GBytes *image,
                     struct stored_file *stored, GError **error);
    /* Takes what batch_pack() made. */
    bool (*add_batch)(struct store *store, GVariant *packed, GError **error);
};

/* The command's. Only one thread may use it at a time. */
struct file_store {
    struct store store;
    const struct arch *arch;
    const struct capture_settings *settings;
    struct writer *writer;
    GPtrArray *files;    /* struct elf_file, by number */
    GHashTable *numbers; /* by a file's identity on disk, or an image's checksum */
    char *program;       /* its identity */
};

/* Continues `settings->recording`. */
void file_store_init(struct file_store *store, const struct arch *arch,
                     const struct capture_settings *settings);
/* An exec has replaced the program of the settings. */
void file_store_set_program(struct file_store *store, const char *path);
void file_store_clear(struct file_store *store);
AUTO_CLEARED(file_store, file_store_clear)
