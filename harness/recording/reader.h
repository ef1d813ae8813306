/* Reads a recording as a stream of batches. Nothing in it is run, or used as a path. */
#pragma once

#include "harness/recording/format.h"
#include "harness/recording/head.h"

#include <stdio.h>

#define MAX_JSON_SIZE (UINT32_C(1) << 20)
#define MAX_TOTAL_FILE_SIZE (UINT64_C(4) << 30)

struct reader {
    char *name; /* what errors call it */
    const struct arch *arch;
    struct head head;
    char *ending;          /* from the TAIL; NULL until that is read */
    bool lacks_amendments; /* its version has them, but its end can't be reached */
    GPtrArray *files;      /* those read so far */
    /* Known from the start; NULL if the TAIL doesn't say. */
    struct guest_ending *guest;
    uint64_t snapshots; /* likewise: how many there are, by headers that are yet to be checked */
    /* Batches that end before this snapshot are skipped without being read. */
    uint64_t wanted;

    FILE *stream;
    bool version_1;
    GHashTable *amendments;
    uint64_t offset, next_snapshot, file_bytes;
};

bool is_recording(const char *path);

struct reader *reader_open(const char *path, GError **error);
/* Takes over a stream that can seek. */
struct reader *reader_new(FILE *stream, const char *name, GError **error);
void reader_free(struct reader *reader);
AUTO_FREED(reader, reader_free)

/* Returns NULL at the end, where `error` stays unset, or at a damaged chunk. */
struct batch *reader_next(struct reader *reader, GError **error);

/* Fails, with the offset, if the recording was imported from a damaged file, and is no excerpt. */
bool import_was_whole(const struct reader *reader, GError **error);
