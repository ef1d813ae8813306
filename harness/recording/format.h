/* The layout of a .swr file. docs/formats.md describes it. Released values never change. */
#pragma once

#include "unwind/snapshot.h"

#define RECORDING_MAGIC "\x89SWR\r\n\x1a\n"
#define RECORDING_MAGIC_SIZE 8
#define RECORDING_VERSION 2
#define CHUNK_HEADER_SIZE 32
#define FILE_ALIGNMENT 64

#define MAX_CHUNK_SIZE (UINT32_C(1) << 30)
#define MAX_BATCH_SNAPSHOTS 65536
#define MAX_STACK_SIZE (UINT64_C(256) << 20)
#define MAX_DEPTH (1 << 20)
#define MAX_MODULES 4096
#define MAX_AREAS 4096
#define MAX_CFI_COLUMN 16383

#define CHUNK_TYPE(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum chunk_type {
    CHUNK_HEAD = CHUNK_TYPE('H', 'E', 'A', 'D'),
    CHUNK_FILE = CHUNK_TYPE('F', 'I', 'L', 'E'),
    CHUNK_SNAPSHOTS = CHUNK_TYPE('S', 'N', 'A', 'P'),
    CHUNK_TRUTH = CHUNK_TYPE('T', 'R', 'U', 'E'),
    CHUNK_AMENDMENTS = CHUNK_TYPE('A', 'M', 'N', 'D'),
    CHUNK_TAIL = CHUNK_TYPE('T', 'A', 'I', 'L'),
};

struct chunk_header {
    uint32_t type;
    uint32_t stored_size, size; /* compressed, and not */
    uint32_t thread;
    uint64_t first; /* the number of its first snapshot, or of its file */
    uint32_t count;
    uint32_t checksum; /* CRC-32 of the rest of the header and the stored bytes */
};

enum file_flag {
    FILE_VDSO = 1,
};

/* A record starts with a number. An even one is a snapshot, and an odd one is one of these. */
enum record_type {
    RECORD_WRITE = 1,
    RECORD_GROW = 3,
    RECORD_AREAS = 5,
    RECORD_MODULES = 7,
    RECORD_VALID = 9,
    RECORD_SYSCALL = 11,
    RECORD_RESULT = 13,
    RECORD_NOTE = 15,
};

/* A module as a recording names it. */
struct mapped_file {
    unsigned file;
    uint64_t bias;
};

/* A run of snapshots from one thread. It starts from nothing, so it can be read alone. */
struct batch {
    uint32_t thread, count;
    uint64_t first;
    uint64_t offset; /* in the file */
    bool emulated;   /* the vDSO and the signal frames are QEMU's, and not a kernel's */
    bool version_1;  /* its truth has no ids or amendments */
    /* The version of QEMU that signed its return addresses with the usual keys, or NULL. */
    const char *signer;
    GBytes *snapshots;
    GBytes *truth;          /* or NULL */
    GPtrArray *files;       /* struct elf_file, by number */
    GHashTable *amendments; /* those of the whole recording, or NULL */
};

void batch_free(struct batch *batch);
AUTO_FREED(batch, batch_free)

/* The content of a FILE chunk. */
GBytes *file_encode(const struct elf_file *file);
struct elf_file *file_decode(GBytes *content, GError **error);
