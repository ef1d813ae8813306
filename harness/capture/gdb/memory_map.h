/* The guest's mappings, the files behind them on this host, and its code. */
#pragma once

#include "harness/capture/gdb/remote.h"
#include "harness/capture/guest.h"
#include "unwind/elf_file.h"

struct region {
    struct mapping mapping; /* its path is the guest's */
    bool writable, executable, vdso;
};

struct memory_map {
    struct remote *remote;
    const char *program_path, *sysroot;
    struct elf_file *program;
    uint64_t bias; /* the program's */
    bool extended; /* as in the settings */
    /* Where a stub has no /proc to offer, the map is read from the emulator's own. */
    pid_t emulator;

    GArray *regions; /* struct region; empty until they are next needed */
    GHashTable *files, *lines;
};

/* Fails unless the stub is running this program. Call memory_map_clear() even so. */
bool memory_map_init(struct memory_map *map, struct remote *remote, const char *program,
                     const char *sysroot);
void memory_map_clear(struct memory_map *map);
/* Mappings and code may have changed, as after any system call. */
void memory_map_forget(struct memory_map *map);

const GArray *memory_map_regions(struct memory_map *map);
/* It lasts until the next call. NULL if nothing is mapped there. */
const struct region *memory_map_find(struct memory_map *map, uint64_t address);
bool memory_map_in_vdso(struct memory_map *map, uint64_t address);
/* A file here with the region's content, fetched from the stub if need be; or NULL. */
const char *memory_map_file(struct memory_map *map, const struct region *region);

/* Fails where the guest itself can't fetch an instruction. */
bool memory_map_decode(struct memory_map *map, uint64_t address,
                       uint8_t bytes[MAX_INSTRUCTION_SIZE], struct instruction *instruction);
